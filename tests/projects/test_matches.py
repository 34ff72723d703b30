from projects.matches import Marker


def test_a_snippet_comes_from_where_the_words_stand_together():
    text = f"Solar. {'Filler words. ' * 50}A SOLAR\n<panel> here. {'More filler. ' * 50}"

    snippet = Marker("panel solar").snippet(text)

    assert "A <mark>SOLAR</mark> &lt;<mark>panel</mark>&gt; here." in snippet.html
    assert (snippet.text[0], snippet.text[-1], len(snippet.text) < 250) == ("…", "…", True)
    assert [snippet.text[start:end] for start, end in snippet.marks] == ["SOLAR", "panel"]


def test_a_match_is_never_marked_inside_an_escape():
    assert Marker("amp lt").snippet("a & b < lamp").html == "a &amp; b &lt; l<mark>amp</mark>"
