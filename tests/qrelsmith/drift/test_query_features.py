import polars as pl
import pytest

from benchmarks.query_sets import queries_of
from qrelsmith.drift.query_features import features_of
from tests.shared_data import shared


@pytest.mark.parametrize(
    ("query", "words", "entities"),
    [
        ("cheap  flights\tnow ", 3, 0),
        ("What should I cook ?", 4, 0),
        ("New York hotels", 3, 1),
        ("flights from São Paulo to Zürich", 6, 2),
        ("case for iPhone 15 Pro", 5, 1),
        ("trains to Paris, Rome", 4, 2),
        ('lyrics "let it be" 1970', 5, 2),
        ("usb-c cable 1.5 m", 4, 1),
        ("NASA", 1, 1),
        ("USE OF DIGITAL COMPUTERS", 4, 0),
        ("东京 酒店", 4, 0),
        ("2020年和2021年", 5, 2),
        ("", 0, 0),
        (None, 0, 0),
        ("\x00 ?!", 0, 0),
    ],
)
def test_words_and_entities_are_counted(query, words, entities):
    assert features_of([query]).row(0)[:2] == (words, entities)


def test_a_language_is_named_only_when_the_text_shows_it():
    languages = {
        "how long does it take to boil an egg": "en",
        "WIE LANGE MUSS MAN EIER KOCHEN": "de",
        "dónde comprar zapatos para niños": "es",
        "東京のおすすめホテル": "ja",
        "ok": "unknown",
        "12345": "unknown",
        "": "unknown",
    }

    assert features_of([*languages])["language"].to_list() == [*languages.values()]


def test_supplied_values_win_and_gaps_are_filled():
    supplied = pl.DataFrame(
        {"language": ["cy", None], "entity_count": [None, 7.0], "plan": ["free", None]}
    )

    found = features_of(["where is the Eiffel Tower"] * 2, supplied=supplied)

    assert found.rows() == [(5, 1, "cy", "free"), (5, 7, "en", None)]


def test_a_supplied_column_may_be_empty():
    supplied = pl.DataFrame({"language": [None], "query_length": [None]})

    assert features_of(["where is the station"], supplied=supplied).rows() == [(4, 0, "en")]


def test_no_queries_give_the_same_columns():
    assert features_of([]).schema == features_of(["a"]).schema


@pytest.mark.parametrize(
    ("name", "language"), [("MS MARCO", "en"), ("CLEF French", "fr"), ("FIRE Hindi", "hi")]
)
def test_real_queries_are_seldom_given_a_wrong_language(name, language):
    found = features_of(queries_of(name, shared("data")))["language"]

    assert (found == language).mean() > 0.8
    assert found.is_in([language, "unknown"]).mean() > 0.95
