import pytest

from projects.errors import Conflict
from projects.revisions import ChangedMeanwhile, changes_in, revision_of

SEEN = {"query": "tea", "guidance": "", "warning": ""}
REVISION = revision_of(7, SEEN)


def test_a_field_that_was_left_alone_keeps_the_newer_text():
    now = SEEN | {"guidance": "Bags too."}

    assert changes_in(SEEN | {"query": "chai"}, 7, now, REVISION) == {"query": "chai"}


def test_sending_the_same_edit_twice_changes_nothing():
    edited = SEEN | {"query": "chai"}

    assert changes_in(edited, 7, edited, REVISION) == {}


def test_insisting_after_a_clash_replaces_only_what_was_shown():
    now, sent = SEEN | {"guidance": "Theirs", "warning": "Hot"}, SEEN | {"guidance": "Mine"}

    with pytest.raises(ChangedMeanwhile) as clash:
        changes_in(sent, 7, now, REVISION)

    assert clash.value.facts["present"] == {"guidance": "Theirs"}
    assert changes_in(sent, 7, now, clash.value.facts["revision"]) == {"guidance": "Mine"}


@pytest.mark.parametrize("revision", [revision_of(8, SEEN), "7", "7.a.b.c.d", "nonsense"])
def test_a_revision_of_something_else_is_refused(revision):
    with pytest.raises(Conflict):
        changes_in({"query": "chai"}, 7, SEEN, revision)
