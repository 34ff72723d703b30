"""What a measure is: a definition, a cut-off and the values of its parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from qrelsmith.measures.lists import GradedLists, Scores
from qrelsmith.measures.parameters import JUDGED_ONLY, RELEVANCE_LEVEL, Parameter
from qrelsmith.measures.summaries import Summary
from qrelsmith.wording import count_of


@dataclass(frozen=True)
class Definition:
    name: str
    compute: Callable[..., Scores]
    """Takes the run's and the ideal lists, then any `cutoff` and the parameters by keyword."""
    meaning: str
    """How a description starts. `{results}` stands for the part of the list that counts."""
    parameters: tuple[Parameter, ...] = ()
    aliases: tuple[str, ...] = ()
    cutoff: Literal["optional", "needed", "none"] = "optional"
    after_at: Parameter | None = None
    """The one of `parameters` that is written after the @, in place of a cut-off."""
    gain: Callable[[dict[str, Any]], str | None] = lambda settings: "binary"
    """What a relevant result earns, in a word, given the parameters by name."""
    summary: Summary = Summary.MEAN
    higher_is_better: bool = True
    is_share: bool = True
    needs_relevant: bool = True
    """Whether a topic scores 0 unless something relevant is found."""
    sees_unsampled: bool = False
    """Whether the lists keep negative grades, which mark what was pooled but not judged."""
    is_estimate: bool = False
    """Whether it weighs the strata of a sample, to estimate the score under a whole pool."""
    depth: int | None = None
    """Where the lists end if no cut-off is given."""

    def measure(self, cutoff: int | None = None, **settings: object) -> "Measure":
        values = (settings.get(each.name, each.default) for each in self.parameters)
        return Measure(self, cutoff, tuple(values))


@dataclass(frozen=True, repr=False)
class Measure:
    definition: Definition
    cutoff: int | None
    values: tuple[Any, ...]
    """One for each of the definition's parameters."""

    def __repr__(self) -> str:
        return f"<Measure {self.name}>"

    @property
    def name(self) -> str:
        """The canonical spelling, which leaves out parameters that have their default."""
        after_at = self.definition.after_at
        changed = ",".join(
            f"{parameter.name}={parameter.spell(value)}"
            for parameter, value in zip(self.definition.parameters, self.values, strict=True)
            if value != parameter.default and parameter is not after_at
        )
        at = after_at.spell(self.settings[after_at.name]) if after_at else self.cutoff
        return self.definition.name + (f"({changed})" if changed else "") + (f"@{at}" if at else "")

    @property
    def description(self) -> str:
        depth = self.cutoff or self.definition.depth
        results = f"the top {depth:,}" if depth else "the whole list"
        clauses = [each.describe(self.settings[each.name]) for each in self.definition.parameters]
        meaning = self.definition.meaning.format(results=results, **self.settings)
        return "; ".join([meaning, *filter(None, clauses)]) + "."

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters' values by name."""
        names = (parameter.name for parameter in self.definition.parameters)
        return dict(zip(names, self.values, strict=True))

    @property
    def relevance_level(self) -> int:
        """The lowest grade that counts as relevant: 1 for a measure that takes no level."""
        return int(self.settings.get(RELEVANCE_LEVEL.name) or 1)

    @property
    def conventions(self) -> dict[str, Any]:
        """The choices on which tools differ. A measure that ignores grades has no gain."""
        return {
            "gain": self.definition.gain(self.settings),
            "relevance_level": self.relevance_level,
            "judged_only": self.settings.get(JUDGED_ONLY.name, False),
        }

    @property
    def is_mean(self) -> bool:
        """Whether the summary is the plain mean, which tests and intervals assume."""
        return self.definition.summary is Summary.MEAN

    @property
    def higher_is_better(self) -> bool:
        return self.definition.higher_is_better

    @property
    def is_share(self) -> bool:
        """Whether every score lies from 0 to 1."""
        return self.definition.is_share

    @property
    def is_zero_without_relevant(self) -> bool:
        """Whether every run scores 0 on a topic that has nothing relevant."""
        # A custom gain may reward grade 0.
        return self.definition.needs_relevant and 0 not in dict(self.settings.get("gains", ()))

    def describe_conventions(self, *, topics: int, without_relevant: str) -> str:
        fate = "are left out" if without_relevant == "omit" else "count"
        if fate == "count" and self.is_zero_without_relevant:
            fate = "count as 0"
        return (
            f"Gain: {self.conventions['gain'] or 'none'}. Relevance level: {self.relevance_level}. "
            f"The {self.definition.summary.value} is over {count_of(topics, 'topic')}; topics with "
            f"nothing relevant {fate}."
        )

    def format(self, value: float) -> str:
        """A score as trec_eval prints it: four decimals, or none for a count."""
        return format(value, ".0f" if self.definition.summary is Summary.SUM else ".4f")

    def summarise(self, values: Scores) -> float:
        """One figure for these topics' scores."""
        return self.definition.summary.of(values)

    def compute(self, run: GradedLists, ideal: GradedLists) -> Scores:
        """Each topic's score."""
        if not self.definition.sees_unsampled:
            run, ideal = run.judged, ideal.judged
        arguments = self.settings
        if arguments.pop(JUDGED_ONLY.name, False):
            run = run.judged.closed_up()
        if self.definition.cutoff != "none":
            arguments["cutoff"] = self.cutoff or self.definition.depth
        return self.definition.compute(run, ideal, **arguments)
