"""What every kind of model is asked, and what it gives back."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from judging.assistant.recipes import Usage
from projects.errors import Conflict
from projects.models import Topic, Unit


class Question(NamedTuple):
    text: str
    cut: bool


class Answer(NamedTuple):
    """It has a grade or a failure, never both."""

    grade: int | None = None
    failure: str = ""
    reply: str = ""
    model: str = ""
    used: Usage | None = None
    cut: bool = False
    """The model itself had no room for all of the question."""


class Halt(Conflict):
    """No other pair would fare better."""


class Meter:
    """Is told of each call, retries too. This one, for a single trial, keeps no account."""

    patient = False
    """Whether a failed call is tried again, and may take long."""

    def before_call(self, most: Usage) -> None:
        """It raises if the call must not be made."""

    def after_call(self, used: Usage) -> None:
        """Unless this is known, the call stays counted at the most that it could take."""

    def while_waiting(self) -> None:
        pass


class Judge(Protocol):
    prompt: str
    """What all of its questions share."""

    def question(self, topic: Topic, unit: Unit) -> Question: ...

    def require_ready(self) -> None:
        """Refuses, without calling the model, if it is sure that no call could be made."""

    def answering(self, meter: Meter) -> AbstractContextManager[Callable[[Question], Answer]]: ...
