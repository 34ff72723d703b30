"""A cross-encoder on the server itself. Recorded thresholds turn its scores into grades."""

import json
import logging
import math
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings

from judging.assistant import prompts
from judging.assistant.judges import Answer, Halt, Meter, Question
from judging.assistant.recipes import Usage, recipe_of
from judging.models.assistant import Labeller
from projects.display import display_of
from projects.errors import Conflict, Refusal
from projects.models import RubricVersion, Topic, Unit
from qrelsmith.errors import quoted
from qrelsmith.wording import count_of, some_of

logger = logging.getLogger(__name__)

_LIBRARY = "sentence_transformers"
# A trial and a job share the model, whose tokenizer serves one thread at a time.
_in_use = threading.Lock()


def on_offer() -> dict[str, str]:
    """From a name to what is loaded. Only an administrator need know where a folder is."""
    listed = settings.CROSS_ENCODERS
    return {Path(each).name if Path(each).is_absolute() else each: each for each in listed}


def why_none() -> str:
    if find_spec(_LIBRARY) is None:
        return (
            "The server cannot run a cross-encoder. An administrator can install qrelsmith with "
            "its extra `cross-encoder`."
        )
    if not on_offer():
        return (
            "No cross-encoder is allowed. An administrator lists them in QRELSMITH_CROSS_ENCODERS."
        )
    return ""


def require_usable(model: str, thresholds: list[float], scale: list[int]) -> None:
    if why := why_none():
        raise Conflict(why)
    if model not in on_offer():
        allowed = f"An administrator has allowed only {some_of([*on_offer()])}"
        raise Conflict(f"{allowed}, not {quoted(model)}.", field="model")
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
            with _in_use:
                model = _loaded(on_offer()[self._model])
        except Exception as error:  # The library may raise anything, and name any path.
            logger.warning("The cross-encoder %s could not be loaded: %r", self._model, error)
            cause = f"{type(error).__name__}; the server's log has the rest"
            raise Halt(f"The cross-encoder could not be loaded ({cause}).") from None
        if model.num_labels != 1:
            raise Halt("This model gives several scores for a pair, where one is needed.")
        yield partial(self._ask, model, meter)

    def _ask(self, model: Any, meter: Meter, question: Question) -> Answer:
        meter.before_call(Usage())
        pair = json.loads(question.text)
        with _in_use:
            # The raw score: whether a sigmoid follows by default differs from model to model.
            [raw] = model.predict([pair], activation_fn=lambda x: x, show_progress_bar=False)
            cut = len(model.tokenizer(*pair, verbose=False)["input_ids"]) > model.max_seq_length
        if not math.isfinite(score := round(float(raw), 4)):
            return Answer(failure="The score is not a number.", reply=str(score))
        grade = self._scale[bisect_right(self._recipe.thresholds, score)]
        return Answer(grade, reply=str(score), cut=cut)


@lru_cache(maxsize=1)
def _loaded(source: str) -> Any:
    return import_module(_LIBRARY).CrossEncoder(source, trust_remote_code=False)
