"""Runs of plain lexical rankers, for collections that come with text and qrels but no runs."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import snowballstemmer
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from qrelsmith.ranking import rank_results
from qrelsmith.stats.pairs import Floats

DEPTH = 100


def lexical_runs(topics: pl.DataFrame, documents: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Ten rankers, each with and without stemming."""
    texts = (documents["title"].fill_null("") + " " + documents["text"]).to_list()
    words = CountVectorizer(stop_words="english").build_analyzer()
    stem = snowballstemmer.stemmer("english").stemWord
    stems = {word: stem(word) for word in {w for t in [*texts, *topics["query"]] for w in words(t)}}
    runs = {}
    for kind, analyse in (("words", words), ("stems", lambda t: [stems[w] for w in words(t)])):
        counter = CountVectorizer(analyzer=analyse, dtype=np.float64)
        counts = sparse.csr_array(counter.fit_transform(texts))
        queries = sparse.csr_array(counter.transform(topics["query"]))
        for name, scores in _rankers(queries, counts):
            top = np.argsort(-scores, axis=1, kind="stable")[:, :DEPTH]
            results = {
                "topic": topics["id"].gather(np.repeat(np.arange(len(top)), DEPTH)),
                "doc": documents["id"].gather(top.ravel()),
                "score": np.take_along_axis(scores, top, axis=1).ravel(),
            }
            runs[f"{name}-{kind}"] = rank_results(pl.DataFrame(results))
    return runs


def _rankers(queries: sparse.csr_array, counts: sparse.csr_array) -> Iterator[tuple[str, Floats]]:
    lengths, entries = counts.sum(axis=1), counts.tocoo()
    found_in = (counts > 0).sum(axis=0)
    rarity = np.log(1 + (len(lengths) - found_in + 0.5) / (found_in + 0.5))

    def weighted(values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, entries.coords), counts.shape)

    def bm25(k1: float, b: float) -> sparse.csr_array:
        norm = k1 * (1 - b + b * lengths / lengths.mean())
        return weighted(entries.data / (entries.data + norm[entries.row]) * rarity[entries.col])

    for k1, b in ((0.9, 0.4), (1.2, 0.75), (2, 1)):
        yield f"bm25-{k1}-{b}", (queries @ bm25(k1, b).T).toarray()
    for mu in (100, 1000):
        expected = mu * counts.sum(axis=0) / lengths.sum()
        matched = (queries @ weighted(np.log1p(entries.data / expected[entries.col])).T).toarray()
        yield f"dirichlet-{mu}", matched - np.outer(queries.sum(axis=1), np.log(lengths + mu))
    tf_idf = TfidfTransformer(sublinear_tf=True)
    vectors, asked = tf_idf.fit_transform(counts), tf_idf.transform(queries)
    cosines = (asked @ vectors.T).toarray()
    yield "cosine", cosines
    feedback = sparse.csr_array(cosines >= np.sort(cosines, axis=1)[:, -5, None]) @ vectors
    yield "rocchio", ((asked + normalize(feedback)) @ vectors.T).toarray()
    for size in (50, 200):
        svd = TruncatedSVD(size, random_state=0).fit(vectors)
        yield f"lsa-{size}", svd.transform(asked) @ normalize(svd.transform(vectors)).T
    yield "matches", (queries @ weighted(np.ones(entries.nnz)).T).toarray()
