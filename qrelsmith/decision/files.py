"""Criteria and evidence from files, as the gate is given them."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from qrelsmith.decision.criteria import Criteria, parse_criteria
from qrelsmith.decision.evidence import Contender, Evidence, top_grades
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.ids import id_fault
from qrelsmith.formats.latency import read_latency
from qrelsmith.formats.limits import MAX_TABLE_BYTES, MIB
from qrelsmith.formats.qrels import format_qrels, parse_qrels
from qrelsmith.formats.runs import parse_run
from qrelsmith.formats.sources import Source, read_lines, source_name
from qrelsmith.formats.topic_traits import Traits, parse_traits
from qrelsmith.inputs import distinct_names
from qrelsmith.score_warnings import about_sample, listed
from qrelsmith.scoring import RunScores, Scorer

_UNKNOWN = "Not in the qrels"


class RunFiles(NamedTuple):
    run: str
    latency: str | None
    cost: float | None
    notes: str


class TopicFiles(NamedTuple):
    traits: str | None
    split: str | None
    only: str | None


def read_criteria(source: Source, *, name: str | None = None) -> Criteria:
    name = source_name(source, name)
    text = "\n".join(line for _, line in read_lines(source, name, limit=MIB))
    try:
        return parse_criteria(json.loads(text, object_pairs_hook=_without_repeated_keys))
    except InputError as error:
        raise InputError(error.cause, file=name) from None
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg.removesuffix(' at')} at character {error.colno})"
        raise InputError(cause, file=name, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deep, or has a huge number", file=name) from None


def gather_evidence(
    criteria: Criteria, qrels_file: str, runs: Sequence[RunFiles], topics: TopicFiles
) -> Evidence:
    """`runs` are the baseline and the candidate."""
    given_qrels = parse_qrels(qrels_file)
    qrels = given_qrels.frame
    scorer = Scorer(given_qrels.with_strata)
    traits = None if topics.traits is None else parse_traits(topics.traits)
    segments, excluded = _traits(traits, topics, scorer.topics)
    cautions = [*given_qrels.notes, *(traits.notes if traits else [])]
    if scorer.is_sample:
        cautions += [f"Note that {each}." for each in about_sample(criteria.measures)]
    if topics.only is not None:
        wanted = _read_ids(topics.only)
        _require_common_topic(wanted, scorer.topics, topics.only)
        excluded = {
            t: "Not among those listed" for t in scorer.topics if t not in wanted
        } | excluded
        if unknown := sorted(wanted.difference(scorer.topics)):
            excluded |= dict.fromkeys(unknown, _UNKNOWN)
            cautions.append(f"The qrels lack {listed(unknown)} of those listed.")
    used = (topic for topic in scorer.topics if topic not in excluded)
    if segments and (lacking := [topic for topic in used if topic not in segments]):
        cautions.append(f"The traits have no row for {listed(lacking)}.")

    choices, digests, scores = zip(
        *(_score(each.run, scorer, criteria) for each in runs), strict=True
    )
    contenders = []
    for given, name, digest, own in zip(
        runs, distinct_names(choices), digests, scores, strict=True
    ):
        latency = {} if given.latency is None else read_latency(given.latency)
        if given.latency is not None:
            _require_common_topic(latency, scorer.topics, given.latency)
        if missing := [topic for topic in own.missing_topics if topic not in excluded]:
            cautions.append(f"{name} has no results for {listed(missing)}.")
        excluded |= dict.fromkeys(own.extra_topics, _UNKNOWN)
        details = (latency, given.cost, _printable(given.notes), _printable(given.run))
        contenders.append(
            Contender(name, digest, own.values, own.judged, *details, own.missing_topics)
        )
    return Evidence(
        topics=scorer.topics,
        top_grades=top_grades(qrels, scorer.topics),
        segments=segments,
        baseline=contenders[0],
        candidate=contenders[1],
        qrels_name=_printable(Path(qrels_file).name),
        qrels_file=_printable(qrels_file),
        qrels_sha256=hashlib.sha256(format_qrels(qrels)).hexdigest(),
        excluded=excluded,
        cautions=cautions,
        facts={"Split": topics.split} if topics.split else {},
    )


def _score(path: str, scorer: Scorer, criteria: Criteria) -> tuple[tuple[str, str], str, RunScores]:
    """What the run could be called, its checksum and its scores."""
    run, name = parse_run(path), source_name(path, None)
    return (run.tag, name), run.digest, scorer.score(run.ranking, criteria.measures, name=name)


def _traits(
    traits: Traits | None, files: TopicFiles, topics: list[str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each topic's segments, and the reason for each topic that is outside the split."""
    if traits is None or files.traits is None:
        if files.split:
            raise InputError("--split needs --traits, a file that gives each topic's split")
        return {}, {}
    frame = traits.frame
    _require_common_topic(frame["topic"].to_list(), topics, files.traits)
    segments = {topic: names or [] for topic, names in frame.select("topic", "segments").rows()}
    if not files.split:
        return segments, {}
    splits = dict(frame.select("topic", "split").rows())
    outside = dict(_outside_split(topics, splits, files.split))
    if len(outside) == len(topics):
        cause = f"no topic of the qrels is in the {files.split} split"
        raise InputError(cause, file=source_name(files.traits, None))
    return segments, outside


def _outside_split(
    topics: list[str], splits: dict[str, str | None], wanted: str
) -> Iterator[tuple[str, str]]:
    for topic in topics:
        if (split := splits.get(topic)) != wanted:
            yield topic, f"In the {split} split" if split else "In no split"


def _read_ids(path: str) -> set[str]:
    name, ids = source_name(path, None), set()
    for line, text in read_lines(path, name, limit=MAX_TABLE_BYTES):
        if (topic := text.strip()) and not topic.startswith("#"):
            if fault := id_fault(topic, "topic"):
                raise InputError(f"{fault}; give one id on each line", file=name, line=line)
            ids.add(topic)
    return ids


def _require_common_topic(found: Collection[str], topics: list[str], path: str) -> None:
    if set(found).isdisjoint(topics):
        like = f", and this file like {quoted(min(found))}" if found else ""
        cause = f"no topic here is in the qrels, which have ids like {quoted(topics[0])}{like}"
        raise InputError(cause, file=source_name(path, None))


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"the key {quoted(key)} is given twice")
    return dict(pairs)


def _printable(argument: str) -> str:
    """A command's arguments need not be valid UTF-8, but a report must be."""
    return argument.encode(errors="backslashreplace").decode()
