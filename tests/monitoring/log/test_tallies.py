from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from monitoring import clock
from monitoring.log import samples, tallies
from monitoring.log.ingesting import ingest
from tests.monitoring.log.scenes import NOW, ago, everything


def test_counts_equal_numpy_on_the_raw_events_however_they_arrive(owner):
    random, size = np.random.default_rng(1), 900
    times = NOW.timestamp() - random.integers(0, 4 * 86_400, size)
    latency = np.where(random.random(size) < 0.1, 200, random.lognormal(4.5, 1.2, size))
    error, rating = random.random(size) < 0.05, random.choice([-1, 0, 0, 1], size)
    german = random.random(size) < 0.3
    events = [
        {"id": n, "time": float(times[n]), "query": "q", "latency_ms": float(latency[n])}
        | {"error": bool(error[n]), "segments": {"language": "de" if german[n] else "en"}}
        for n in range(size)
    ]
    for n in range(0, size, 2):
        final = ["none", "up", "down"][rating[n]]
        events += [{"id": n, "thumbs": "down", "time": float(times[n])}, {"id": n, "thumbs": final}]
    rating[1::2] = 0
    for part in np.array_split(random.permutation([*events, *events[::3]]), 4):
        ingest(owner, part.tolist())

    def check(found, inside):
        assert (found.queries, found.errors) == (inside.sum(), error[inside].sum())
        assert (found.up, found.down) == ((rating[inside] > 0).sum(), (rating[inside] < 0).sum())
        for percent in (50, 95, 99) if inside.any() else ():
            exact = np.percentile(latency[inside], percent, method="inverted_cdf")
            assert exact <= found.percentile(percent) < 1.1 * exact

    for first, last in np.sort(random.integers(0, 4 * 288, (15, 2))).tolist():
        since, until = ago(minutes=2 + 5 * last), ago(minutes=2 + 5 * first)
        inside = (times >= since.timestamp()) & (times < until.timestamp())
        found = tallies.tally(owner.project, since, until, slow_above_ms=200)
        check(found, inside)
        assert found.slow == (latency[inside] > 200).sum()
        check(tallies.tally(owner.project, since, until, segment="language=de"), inside & german)
    segments = tallies.by_segment(owner.project, ago(days=5), NOW)
    assert list(segments) == ["language=en", "language=de"]
    check(segments["language=en"], ~german)
    points = tallies.series(owner.project, ago(days=5), NOW, timedelta(hours=6))
    assert (len(points), points[0][0]) == (21, datetime(2025, 3, 26, 14, tzinfo=UTC))
    for start, found in points:
        check(found, (times >= start.timestamp()) & (times < start.timestamp() + 6 * 3600))


def test_a_window_is_widened_to_whole_five_minutes(owner):
    ingest(owner, [{"query": "q", "time": ago(minutes=minutes)} for minutes in (1, 6, 8)])
    assert tallies.tally(owner.project, ago(minutes=5), NOW).queries == 2
    with clock.held_at(on_the_hour := ago(minutes=-53)):
        ingest(owner, [{"id": "now", "query": "q"}])
        assert tallies.tally(owner.project, ago(minutes=-48), on_the_hour).queries == 1


def test_what_the_histogram_cannot_tell_is_not_guessed(owner):
    assert everything(owner).percentile(95) is None
    ingest(owner, [{"id": "1", "query": "q", "latency_ms": 123}])
    with pytest.raises(ValueError, match="two significant digits"):
        everything(owner, slow_above_ms=125)
    with pytest.raises(ValueError, match="from 1 to 100"):
        everything(owner).percentile(0.95)


def test_a_sample_is_seeded_bounded_even_and_keeps_rows_with_their_embeddings(owner):
    events = [
        {"id": n, "query": str(n), "time": ago(seconds=n + 1), "features": {"age": n, "plan": "a"}}
        | {"segments": ["rare" if n % 50 == 0 else "RARE"], "embedding": [n, 1] if n % 2 else None}
        for n in range(2000)
    ]
    ingest(owner, events)

    def sample(seed=1, since=ago(days=1), **options):  # noqa: B008
        return samples.sample_of(owner.project, since, NOW, most=200, seed=seed, **options)

    frame, embeddings = sample()
    assert frame["id"].n_unique() == 200
    assert frame.equals(sample()[0])
    assert len(set(frame["id"]) & set(sample(2)[0]["id"])) < 60
    assert abs(frame["feature.age"].mean() - 1000) < 4 * 577 / 200**0.5
    assert set(frame["feature.plan"]) == {"a"}
    assert embeddings[:, 0].tolist() == frame.filter("embedded")["feature.age"].to_list()
    assert sample(load_embeddings=False)[1] is None
    assert sample(only_embedded=True)[1].shape == (200, 2)
    assert sample(segment="rare")[0]["feature.age"].to_list() == list(range(1950, -1, -50))
    assert sample(since=ago(seconds=3))[0]["query"].to_list() == ["2", "1", "0"]
    empty, none = sample(since=NOW)
    assert (empty.height, none) == (0, None)
