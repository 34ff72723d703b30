"""What can be told of a query from its text alone: its length, its entities and its language."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl

FEATURES = ("query_length", "entity_count", "language")
UNKNOWN = "unknown"
# With all 139 that the model knows, two English words are often taken for a rare language.
LANGUAGES = (
    *("ar", "bg", "bn", "cs", "da", "de", "el", "en", "es", "fa", "fi", "fr", "he", "hi", "hu"),
    *("id", "it", "ja", "ko", "nl", "no", "pl", "pt", "ro", "ru", "sv", "ta", "th", "tr", "uk"),
    *("ur", "vi", "zh"),
)
_SURE = 0.4
_ENOUGH_CHARACTERS = 200

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[{_UNSPACED}]|[^\s{_UNSPACED}]*[\w--{_UNSPACED}][^\s{_UNSPACED}]*"
_LETTER = rf"[\w--{_UNSPACED}]"
_MARKED = rf"{_LETTER}*[\p{{Lu}}\d]{_LETTER}*"
_ENTITY = rf'"[^"]+"|“[^”]+”|{_MARKED}(?:(?:\s+|[-.,:/&\x27\u2019]){_MARKED})*'
# Sentences and phone keyboards begin with a capital, and so does the pronoun.
_IDLE_CAPITAL = r"^\s*\p{Lu}\p{Ll}*\b|\bI\b"


def features_of(
    queries: Sequence[str] | pl.Series, *, supplied: pl.DataFrame | None = None
) -> pl.DataFrame:
    """A row for each query. `supplied` has one too: its values win, and its other columns stay.

    The length is in words, of which each Chinese or Japanese character is one. The entity count
    is a rule of thumb, not a recogniser: quoted phrases, and runs of words with capitals or digits.
    """
    text = pl.Series(queries, dtype=pl.String).fill_null("")
    given = pl.DataFrame() if supplied is None else supplied
    unnamed = text.set(given["language"].is_not_null(), "") if "language" in given else text
    found = pl.DataFrame(
        {
            "query_length": text.str.count_matches(_WORD).cast(pl.Int64),
            "entity_count": _entity_counts(text),
            "language": _languages(unnamed),
        }
    )
    return found.with_columns(
        each.fill_null(found[each.name]) if each.name in FEATURES else each for each in given
    )


def _entity_counts(text: pl.Series) -> pl.Series:
    is_shouted = ~text.str.contains(r"\p{Ll}") & text.str.contains(r"\p{Lu}\s+\p{Lu}")
    calm = text.str.to_lowercase().zip_with(is_shouted, text).str.replace_all(_IDLE_CAPITAL, "x")
    return calm.str.count_matches(_ENTITY).cast(pl.Int64)


def _languages(text: pl.Series) -> pl.Series:
    start = text.str.slice(0, _ENOUGH_CHARACTERS).str.to_lowercase()
    worded = start.filter(start.str.contains(r"\p{L}")).unique()
    named = {each: _language(each) for each in worded}
    return pl.Series([named.get(each, UNKNOWN) for each in start], dtype=pl.String)


def _language(text: str) -> str:
    language, confidence = _identifier().classify(text)
    return language if confidence >= _SURE else UNKNOWN


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(LANGUAGES)
    return identifier
