"""A collection whose runs see each document's merit through noise, some more than others."""

import numpy as np
import polars as pl

from qrelsmith.ranking import rank_results


def collection(seed, *, topics=12, docs=60, runs=8, depth=20):
    generator = np.random.default_rng(seed)
    pairs = pl.DataFrame(
        [(f"t{topic:02}", f"d{doc:03}") for topic in range(topics) for doc in range(docs)],
        schema=["topic", "doc"],
        orient="row",
    )
    merit = generator.normal(size=pairs.height) + generator.normal(0, 0.5, topics).repeat(docs)
    qrels = pairs.with_columns(grade=np.searchsorted([0.7, 1.3, 2], merit))
    scored = (
        pairs.with_columns(score=merit + generator.normal(0, noise, len(merit)))
        for noise in np.linspace(0.8, 2, runs)
    )
    return qrels, [rank_results(each).filter(pl.col("rank") <= depth) for each in scored]


def listing(**topics):
    """A ranking from each topic's documents, one letter each."""
    rows = [(t, doc, rank) for t, docs in topics.items() for rank, doc in enumerate(docs, 1)]
    return pl.DataFrame(rows, schema=["topic", "doc", "rank"], orient="row")
