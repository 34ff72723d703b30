from hypothesis import given, settings
from hypothesis import strategies as st

from projects.footprints import steps
from workflows.undoing.rewinding import rewind

FILES = st.lists(st.dictionaries(st.sampled_from("abc"), st.integers(0, 2)), min_size=1, max_size=5)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(FILES, st.data())
def test_undoing_in_any_order_leaves_what_the_other_files_alone_would_give(files, data):
    now, standing = {}, {}
    for number, file in enumerate(files):
        standing[number] = {"row": steps(now, now | file, file)}
        now = now | file

    for number in data.draw(st.permutations(range(len(files)))):
        later = [standing[each] for each in standing if each > number]
        now |= rewind(standing.pop(number), later, {"row": now}).restored["row"]

        replayed = {name: value for each in standing for name, value in files[each].items()}
        assert {name: value for name, value in now.items() if value is not None} == replayed


def test_a_value_that_was_edited_since_is_left_alone():
    found = rewind({"1": {"query": ["old", "new"]}}, [], {"1": {"query": "by hand"}})

    assert (dict(found.restored), dict(found.edited)) == ({}, {"1": {"query"}})
