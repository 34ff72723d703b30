"""From a question to the fields that ask it, and from those to hints."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

from django.http import QueryDict

from projects.errors import Refusal
from projects.hint_inputs import HintsInput
from projects.web.forms import sentences
from qrelsmith.errors import quoted

_TITLES = {
    "encoding": "Which encoding is it in?",
    "sheet": "Which sheet is it?",
    "columns": "Which column is which?",
    "grades": "Which word is which grade?",
    "assessor": "Who made these labels?",
    "control": "Which answer is the grade?",
    "topic_ids": "Are these the same topics?",
}


class Choice(NamedTuple):
    """A column and its role, or a word and its grade."""

    of: Any
    chosen: str


class QuestionForm:
    """It starts from what was said before, or else from the reader's guess."""

    def __init__(
        self, question: Mapping[str, Any], said: Mapping[str, Any], posted: QueryDict | None
    ) -> None:
        self._question, self._posted = question, posted
        self.about: str = question["about"]
        self.title = _TITLES[self.about]
        guess = question.get("guess")
        self._start = {**((guess or {}) if self.about == "columns" else {self.about: guess})}
        self._start |= {name: hint for name, hint in said.items() if hint != {}}

    @property
    def text(self) -> str:
        """For the questions that one field answers."""
        if self._posted is not None:
            return self._posted.get("text", "")
        start = self._start.get(self.about) or ""
        if isinstance(start, dict):
            return "\n".join(f"{theirs} = {ours}" for theirs, ours in sorted(start.items()))
        return str(start)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*zip_longest(*self._question["rows"], fillvalue=""), strict=True))

    @property
    def has_header(self) -> bool:
        return bool(self._start.get("header")) if self._posted is None else "header" in self._posted

    @property
    def columns(self) -> list[Choice]:
        names = self.rows[0] if self.rows else ()
        if self._posted is not None:
            return self._chosen(names)
        roles = {column: role for role, column in self._start.get("columns", {}).items()}
        return [
            Choice(name, roles.get(n) or roles.get(name, "")) for n, name in enumerate(names, 1)
        ]

    @property
    def words(self) -> list[Choice]:
        if self._posted is not None:
            return self._chosen(self._question["words"])
        grades = (self._question.get("guess") or {}) | (self._start.get("grades") or {})
        return [Choice(word, str(grades.get(word, ""))) for word in self._question["words"]]

    def hints(self) -> dict[str, Any]:
        checked = HintsInput(data=self._answer())
        if not checked.is_valid():
            raise Refusal(" ".join(sentences(list(checked.errors.values()))))
        if not checked.validated_data:
            raise Refusal("Give an answer first.")
        return dict(checked.validated_data["hints"])

    def _chosen(self, asked: Any) -> list[Choice]:
        assert self._posted is not None
        # By place: a browser would change the line breaks in a name.
        return [Choice(of, self._posted.get(f"choice-{n}", "")) for n, of in enumerate(asked, 1)]

    def _answer(self) -> dict[str, Any]:
        assert self._posted is not None
        if self.about == "columns":
            return {"columns": self._places(), "header": self.has_header}
        if self.about == "grades":
            if open_words := [word for word, grade in self.words if not grade]:
                raise Refusal(f"Choose a grade for {quoted(open_words[0])}, or leave it out.")
            return {"grades": dict(self.words)}
        if self.about == "topic_ids":
            return {"topic_ids": {} if self._posted.get("action") == "keep" else self._mapping()}
        return {self.about: self.text}

    def _places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place, (_, role) in enumerate(self.columns, 1):
            if role and places.setdefault(role, place) != place:
                raise Refusal(f"Only one column can be the {role}.")
        for role in self._question["roles"]:
            if role["required"] and role["name"] not in places:
                raise Refusal(f"Choose the column of the {role['name']}.")
        # Or a column would still be found by its name.
        return {role["name"]: 0 for role in self._question["roles"]} | places

    def _mapping(self) -> dict[str, str]:
        mapping: dict[str, str] = {}
        for number, line in enumerate(self.text.splitlines(), 1):
            if line.strip():
                theirs, equals, ours = line.rpartition(" = " if " = " in line else "=")
                if not equals:
                    raise Refusal(f"Write line {number} as the file's id, =, and the project's.")
                if mapping.setdefault(theirs.strip(), ours.strip()) != ours.strip():
                    raise Refusal(f"Line {number} gives {quoted(theirs.strip())} a second topic.")
        return mapping
