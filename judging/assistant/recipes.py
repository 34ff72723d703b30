"""How a model is asked: what a labeller's `settings` hold."""

from dataclasses import dataclass, field
from typing import NamedTuple

from judging.models.assistant import Labeller

_MILLION = 1_000_000

SHAPING = ("instructions", "explain", "max_characters", "thresholds")
"""With the model, these decide its grades, so they are fixed once it has given one."""


class Usage(NamedTuple):
    """Tokens."""

    sent: int = 0
    received: int = 0


@dataclass(frozen=True)
class Recipe:
    url: str = ""
    has_key: bool = False
    ca: str = ""
    instructions: str = ""
    explain: bool = False
    structured: bool = True
    reasoning: bool = False
    max_characters: int = 6000
    max_tokens: int = 256
    requests_per_minute: float = 300
    timeout: float = 120
    price_in: float | None = None
    price_out: float | None = None
    thresholds: list[float] = field(default_factory=list)

    @property
    def has_prices(self) -> bool:
        return self.price_in is not None

    def cost_of(self, usage: Usage) -> float:
        each = usage.sent * (self.price_in or 0) + usage.received * (self.price_out or 0)
        return each / _MILLION


def recipe_of(labeller: Labeller) -> Recipe:
    return Recipe(**labeller.settings)
