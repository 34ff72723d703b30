from projects import matches
from projects.matches import Marker, Matches
from projects.models import Project


def test_a_snippet_comes_from_where_the_words_stand_together():
    text = f"Solar. {'Filler words. ' * 50}A SOLAR\n<panel> here. {'More filler. ' * 50}"

    snippet = Marker("panel solar").snippet(text)

    assert "A <mark>SOLAR</mark> &lt;<mark>panel</mark>&gt; here." in snippet.html
    assert (snippet.text[0], snippet.text[-1], len(snippet.text) < 250) == ("…", "…", True)
    assert [snippet.text[start:end] for start, end in snippet.marks] == ["SOLAR", "panel"]


def test_a_match_is_never_marked_inside_an_escape():
    assert Marker("amp lt").snippet("a & b < lamp").html == "a &amp; b &lt; l<mark>amp</mark>"


def test_pages_within_and_beyond_the_first_reading_join_up(db, monkeypatch):
    monkeypatch.setattr(matches, "_KEYS_AT_ONCE", 3)
    Project.objects.bulk_create(Project(slug=slug) for slug in "cadbe")

    found = Matches(Project.objects.order_by("slug"))

    assert found.count() == 5
    assert [each.slug for start in (0, 2, 4) for each in found[start : start + 2]] == list("abcde")
