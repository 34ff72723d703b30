import pytest

from qrelsmith.formats.topic_matching import guess_mapping


@pytest.mark.parametrize(
    ("theirs", "ours", "mapping"),
    [
        ("051 099 100", "51 99 100", {"051": "51", "099": "99"}),
        ("1 2 3", "MB001 MB002", {"1": "MB001", "2": "MB002"}),
        ("AR26 AR27", "26 27 28", {"AR26": "26", "AR27": "27"}),
        ("301-AH", "301", {"301-AH": "301"}),
        ("ACLIA2-CS-0002", "2", {"ACLIA2-CS-0002": "2"}),
        ("mb1 7.0", "MB001 7", {"mb1": "MB001", "7.0": "7"}),
        ("000", "0", {"000": "0"}),
    ],
)
def test_other_spellings_of_an_id_are_found(theirs, ours, mapping):
    assert guess_mapping(theirs.split(), ours.split()) == mapping


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("1 2", "1 2"),
        ("1 2", "3 4"),
        ("01 1", "1"),
        ("1", "01 001"),
        ("A1 B1", "1"),
        ("Entity-1", "Search-1"),
        ("1 MB2", "1 2"),
        ("201-1 201-2", "1 2"),
        ("q1 tides ports", "1 2 3"),
    ],
)
def test_nothing_is_guessed_where_it_is_needless_or_doubtful(theirs, ours):
    assert guess_mapping(theirs.split(), ours.split()) == {}
