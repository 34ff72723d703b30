"""What the terminal says of the holes and the scores."""

import sys
from dataclasses import dataclass

import polars as pl

from qrelsmith.commands.output import JUDGED_LEGEND, print_table, print_text, warn
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import PAIR
from qrelsmith.selection.holes import Holes
from qrelsmith.wording import count_of
from workflows.laptop.files import Given


@dataclass(frozen=True, eq=False)
class Standing:
    given: Given
    own: pl.DataFrame
    """The person's grades that fill a hole of the qrels."""
    left_out: dict[str, int]
    """How many of their other grades the merged qrels lack, by the reason."""
    merged: pl.DataFrame
    holes: Holes

    def print_start(self) -> None:
        for why, count in self.left_out.items():
            if count:
                warn(f"kept, but left out of the file, as {why}: {count_of(count, 'grade')}")
        resumed = (
            f"You have given {count_of(self.own.height, 'grade')}. " if self.own.height else ""
        )
        holes = self.holes.candidates.pairs[self.holes.places]
        readable = holes.join(self.given.readable, on=PAIR, how="semi").height
        of_them = f", of which you can judge {readable:,}" if readable < holes.height else ""
        _tell(f"{resumed}The top {self.given.depth} has {self._holes_left} left{of_them}.")

    def print_if_settled(self) -> bool:
        others = range(1, len(self.given.rankings))
        if not others or any(self.holes.lead(run, 0).sign is None for run in others):
            return False
        _tell("More judging can no longer change which runs lead the first one. You may stop.")
        return True

    def print_scores(self) -> None:
        given, measure = self.given, self.given.measure
        scorers = [Scorer.over(given.topics, each) for each in (given.qrels, self.merged)]
        rows = [["run", "before", "judged", "after", "judged"]]
        for name, ranking in given.rankings.items():
            rows.append([name])
            for scores in (scorer.score(ranking, [measure]) for scorer in scorers):
                value = measure.summarise(scores.values[measure.name])
                rows[-1] += [measure.format(value), f"{scores.judged[measure.name].mean():.1%}"]
        print_text("", f"{measure.name}, over {count_of(len(given.topics), 'topic')}:")
        print_table(rows, text_columns=1)
        print_text(JUDGED_LEGEND, "", *map(self._lead, range(1, len(given.rankings))))
        print_text(
            f"{given.output} has the qrels and your {count_of(self.own.height, 'grade')}, "
            f"with {self._holes_left} left."
        )
        sys.stdout.flush()

    def _lead(self, run: int) -> str:
        names, lead = list(self.given.rankings), self.holes.lead(run, 0)
        # A topic that has neither a grade nor a result counts in the scores, as 0.
        share = self.holes.candidates.topics / len(self.given.topics)
        now, low, high = (f"{each * share:+.4f}" for each in (lead.difference, *lead.ends))
        reach = f", and the holes leave {low} to {high} open" if lead.room.any() else ""
        return f"{names[run]} less {names[0]}: {now}{reach}."

    @property
    def _holes_left(self) -> str:
        return count_of(len(self.holes.places), "hole")


def _tell(progress: str) -> None:
    print(progress, file=sys.stderr)
