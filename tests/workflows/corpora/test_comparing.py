"""Showing what changed in a text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from workflows.corpora.comparing import difference

WORDS = " ".join(f"word{number}" for number in range(2000))


def edits(old, new):
    return [(each.removed, each.added) for each in difference("text", old, new).edits]


def test_a_change_deep_in_a_long_text_is_found():
    found = difference("text", WORDS, WORDS.replace("word1500 ", "other words "))

    assert [(each.removed, each.added) for each in found.edits] == [("word1500 ", "other words ")]
    assert found.edits[0].before.endswith("word1499 ")
    assert not found.has_more


def test_it_says_when_there_are_changes_that_it_does_not_show():
    new = WORDS.replace("word5 ", "x ").replace("word1900 ", "y ")

    assert (edits(WORDS, new), difference("text", WORDS, new).has_more) == (
        [("word5 ", "x ")],
        True,
    )


def test_numbers_stay_whole_and_han_text_goes_by_character():
    assert edits("9.99", "9.49") == [("9.99", "9.49")]
    assert edits("我喜欢绿茶", "我喜欢红茶") == [("绿", "红")]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("ab \n.茶", max_size=30), st.text("ab \n.茶", max_size=30))
def test_any_change_shows_and_comes_from_the_texts(old, new):
    found = edits(old, new)

    assert bool(found) == (old != new)
    assert all(removed in old and added in new for removed, added in found)
