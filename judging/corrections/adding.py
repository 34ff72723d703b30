"""Adding documents that are known to be relevant to a topic."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from judging.corrections import asking, direct, records, standing
from judging.corrections.standing import Standing, Stands
from judging.excerpts import excerpt
from judging.models.corrections import Correction, Kind
from projects.access import Member
from projects.consequences import Consequences
from projects.corpora.attached import out_of_reach
from projects.database import batches
from projects.display import display_of
from projects.errors import Refusal
from projects.models import Project, Topic, Unit
from projects.rubrics import current_rubric, require_on_scale
from projects.sanitising import plain_text
from qrelsmith.errors import quoted
from qrelsmith.formats.ids import id_fault
from qrelsmith.wording import count_of, some_of

MOST_AT_ONCE = 100
# Few, because a batch holds the write lock.
_RULINGS_AT_ONCE = 5
_LONGEST_READ = 20_000
_PUNCTUATION = re.compile(r"""[,;"'“”\[\]]""")


class UnknownIds(Refusal):
    """Ids that have no text, and may be mistyped."""


class Addition(NamedTuple):
    doc: str
    stood: Stands
    """Before this call. Only an absent document is added."""
    correction: Correction | None


class Candidate(NamedTuple):
    unit: Unit
    excerpt: str
    stands: Stands


def candidates(topic: Topic, units: Sequence[Unit], words: str) -> list[Candidate]:
    """Documents that a search found, each with where it stands in the topic."""
    if not units:
        return []
    pairs = standing.standings(topic, [unit.doc for unit in units], standing.uploaded_grades(topic))
    markup = display_of(topic.project).markup
    texts = (plain_text(unit.text[:_LONGEST_READ], markup) for unit in units)
    return [
        Candidate(unit, excerpt(text, words), pair.stands)
        for unit, text, pair in zip(units, texts, pairs, strict=True)
    ]


def ids_in(project: Project, pasted: str) -> list[str]:
    """Split at white space, and at commas and quotes unless a document's id holds them."""
    words = pasted.replace("\ufeff", "").split()
    punctuated = [word for word in words if _PUNCTUATION.search(word)]
    odd = out_of_reach(project, punctuated, hopeful=False)
    trimmed = {word: word.strip(",;") for word in odd}
    strange = out_of_reach(project, trimmed.values(), hopeful=False)
    ids: list[str] = []
    for word in words:
        word = trimmed.get(word, word)
        ids += _PUNCTUATION.split(word) if word in strange else [word]
    return [each for each in ids if each]


def consequences_of_adding(
    by: Member, topic: Topic, docs: Sequence[str], *, grade: int | None, wait_for_text: bool
) -> Consequences:
    pairs = _checked(by, topic, docs, grade, wait_for_text)
    new = [each for each in pairs if each.stands == Stands.ABSENT]
    documents = count_of(len(new), "document")
    if not new:
        changes = []
    elif grade is None:
        changes = [f"Assessors are asked, blind, for {asking.request_for(topic, new).effort}."]
        changes += asking.what_is_missing(topic, [each.doc for each in new])
    else:
        changes = [f"The next release has grade {grade} for {documents}, marked as not blind."]
    return Consequences.of(changes, left_alone([(each.doc, each.stands) for each in pairs]))


def add_documents(
    by: Member,
    topic: Topic,
    docs: Sequence[str],
    *,
    grade: int | None = None,
    reason: str = "",
    wait_for_text: bool = False,
    shown_rubric: int | None = None,
) -> list[Addition]:
    """None is added if any is refused. With no `grade` they are queued like any other."""
    uploaded, additions = standing.uploaded_grades(topic), []
    docs = [each.doc for each in _checked(by, topic, docs, grade, wait_for_text)]
    for batch in batches(docs, MOST_AT_ONCE if grade is None else _RULINGS_AT_ONCE):
        with transaction.atomic():
            topic = standing.locked(topic)
            pairs = standing.standings(topic, batch, uploaded)
            new = [each for each in pairs if each.stands == Stands.ABSENT]
            if grade is None:
                made = _queue(by, topic, new, reason)
            else:
                answer = {"grade": grade, "shown_rubric": shown_rubric}
                made = [
                    direct.grade_directly(by, topic, each, Kind.ADDED_GRADED, reason, **answer)
                    for each in new
                ]
        by_doc = {correction.doc: correction for correction in made}
        additions += [Addition(each.doc, each.stands, by_doc.get(each.doc)) for each in pairs]
    return additions


def left_alone(pairs: Sequence[tuple[str, Stands]]) -> list[str]:
    why = {
        "In the topic already": (Stands.GRADED, Stands.WAITING),
        "Excluded, so not added": (Stands.EXCLUDED,),
    }
    listed = {text: [doc for doc, stands in pairs if stands in why[text]] for text in why}
    return [f"{text}: {some_of(docs)}." for text, docs in listed.items() if docs]


def _checked(
    by: Member, topic: Topic, docs: Sequence[str], grade: int | None, wait_for_text: bool
) -> list[Standing]:
    docs = list(dict.fromkeys(docs))
    if not 0 < len(docs) <= MOST_AT_ONCE:
        raise Refusal(f"Give from 1 to {MOST_AT_ONCE} document ids at a time.", field="docs")
    if fault := next(filter(None, (id_fault(doc, "document") for doc in docs)), None):
        raise Refusal(f"Nothing was added: {fault}.", field="docs")
    if grade is not None:
        direct.require_may_correct(by)
        require_on_scale(grade, current_rubric(by.project).rubric)
    standing.require_included(topic)
    pairs = standing.standings(topic, docs, standing.uploaded_grades(topic))
    unknown = out_of_reach(by.project, [each.doc for each in pairs if each.stands == Stands.ABSENT])
    if unknown and not wait_for_text:
        ids = [doc for doc in docs if doc in unknown]
        raise UnknownIds(
            f"Nothing was added: no uploaded document has the id "
            f"{some_of([quoted(doc) for doc in ids], MOST_AT_ONCE)}. Check the spelling, or "
            "confirm that the text comes later.",
            field="docs",
            without_text=ids,
        )
    return pairs


def _queue(by: Member, topic: Topic, pairs: Sequence[Standing], reason: str) -> list[Correction]:
    """A correction for each, so that one can be taken back without the others."""
    if pairs:
        asking.ask_assessors(topic, pairs)
    made = [records.record(by, Kind.ADDED, topic, each.doc, reason) for each in pairs]
    for correction, each in zip(made, pairs, strict=True):
        records.note_pairs(correction, {each.doc: each.next_round})
    return made
