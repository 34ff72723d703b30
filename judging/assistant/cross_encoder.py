"""A cross-encoder on the server itself. Recorded thresholds turn its scores into grades."""

import json
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from judging.assistant import prompts
from judging.assistant.judges import Answer, Halt, Meter, Question
from judging.assistant.local_models import LocalModels
from judging.assistant.recipes import Usage, recipe_of
from judging.models.assistant import Labeller
from projects.display import display_of
from projects.errors import Conflict, Refusal
from projects.models import RubricVersion, Topic, Unit
from qrelsmith.wording import count_of

MODELS = LocalModels(
    noun="cross-encoder",
    setting="CROSS_ENCODERS",
    extra="cross-encoder",
    library_class="CrossEncoder",
)
on_offer, why_none = MODELS.on_offer, MODELS.why_none


def require_usable(model: str, thresholds: list[float], scale: list[int]) -> None:
    MODELS.require_usable(model)
    if len(thresholds) != len(scale) - 1 or thresholds != sorted(set(thresholds)):
        needed = count_of(len(scale) - 1, "threshold")
        why = f"This scale needs {needed}, rising: the lowest score for each grade but the first."
        raise Refusal(why, field="thresholds")


class CrossEncoderJudge:
    def __init__(self, labeller: Labeller, version: RubricVersion) -> None:
        self._model, self._recipe = labeller.model, recipe_of(labeller)
        self._scale, self._display = version.rubric.scale, display_of(labeller.project)
        steps = zip(self._scale[1:], self._recipe.thresholds, strict=False)
        lines = [f"Grade {grade} from a score of {score!r}." for grade, score in steps]
        self.prompt = "\n".join([f"Grade {self._scale[0]} for the lowest scores.", *lines])

    def question(self, topic: Topic, unit: Unit) -> Question:
        title, text, cut = prompts.readable(unit, self._display, self._recipe)
        pair = [topic.query, f"{title}\n{text}".strip()]
        return Question(json.dumps(pair, ensure_ascii=False), cut)

    def require_ready(self) -> None:
        require_usable(self._model, self._recipe.thresholds, self._scale)

    @contextmanager
    def answering(self, meter: Meter) -> Iterator[Callable[[Question], Answer]]:
        try:
            model = MODELS.loaded(self._model)
        except Conflict as conflict:
            raise Halt(str(conflict)) from None
        if model.num_labels != 1:
            raise Halt("This model gives several scores for a pair, where one is needed.")
        yield partial(self._ask, model, meter)

    def _ask(self, model: Any, meter: Meter, question: Question) -> Answer:
        meter.before_call(Usage())
        pair = json.loads(question.text)
        with MODELS.in_use:
            # The raw score: whether a sigmoid follows by default differs from model to model.
            [raw] = model.predict([pair], activation_fn=lambda x: x, show_progress_bar=False)
            cut = len(model.tokenizer(*pair, verbose=False)["input_ids"]) > model.max_seq_length
        if not math.isfinite(score := round(float(raw), 4)):
            return Answer(failure="The score is not a number.", reply=str(score))
        grade = self._scale[bisect_right(self._recipe.thresholds, score)]
        return Answer(grade, reply=str(score), cut=cut)
