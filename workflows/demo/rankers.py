"""Six small, real rankers, so that the demo's runs differ for the reasons that real runs do."""

import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

RESULTS_PER_TOPIC = 30
# A ranker gives this score to a document that it does not retrieve.
NOT_RETRIEVED = -np.inf

_STOP_WORDS = re.compile(
    "a|an|and|are|as|at|be|but|by|can|do|does|for|from|has|have|how|if|in|into|is|it|its|no|not"
    "|of|on|or|s|so|than|that|the|their|them|then|there|they|this|to|was|what|when|where|which"
    "|why|will|with|you|your"
)


@dataclass(frozen=True)
class DemoRun:
    """A run as a team would submit it. `text` is in the six-column TREC format."""

    name: str
    team: str
    text: str
    latency: dict[str, float] = field(compare=False)
    """The milliseconds that each topic took on this machine."""


def make_runs(topics: Mapping[str, str], documents: Mapping[str, tuple[str, str]]) -> list[DemoRun]:
    """Run every ranker. `topics` maps ids to queries, and `documents` ids to (title, text)."""
    doc_ids = sorted(documents)
    titles = [documents[doc_id][0] for doc_id in doc_ids]
    texts = [" ".join(documents[doc_id]) for doc_id in doc_ids]
    queries = list(topics.values())

    by_word = count_terms(queries, texts, split=words)
    by_title_word = count_terms(queries, titles, split=words)
    by_ngram = count_terms(queries, texts, split=character_ngrams)
    runs: list[tuple[str, str, Callable[[Matrix, Matrix], Matrix], tuple[Matrix, Matrix]]] = [
        ("bm25", "Okapi", bm25, by_word),
        ("bm25-titles", "Okapi", bm25, by_title_word),
        ("ql-dirichlet", "Language models", query_likelihood, by_word),
        ("ql-rm3", "Language models", rm3, by_word),
        ("lsa", "Vector space", lsa, by_word),
        ("char-ngrams", "Vector space", tfidf_cosine, by_ngram),
    ]
    made = []
    for name, team, ranker, (asked, index) in runs:
        scores, latency = [], {}
        for topic, query in zip(topics, asked, strict=True):
            start = time.perf_counter()
            scores.append(ranker(query[np.newaxis], index))
            latency[topic] = round(1000 * (time.perf_counter() - start), 2)
        text = format_run(name, list(topics), doc_ids, np.vstack(scores))
        made.append(DemoRun(name, team, text, latency))
    return made


def words(text: str) -> list[str]:
    """Split into lower-case words, without stop words or a plural's final s."""
    return [re.sub(r"(?<=\w\w[^su])s$", "", word) for word in _content_words(text)]


def character_ngrams(text: str, *, size: int = 4) -> list[str]:
    """Split each word into overlapping pieces, with its two ends marked."""
    marked = [f"_{word}_" for word in _content_words(text)]
    return [word[start : start + size] for word in marked for start in range(len(word) - size + 1)]


def count_terms(
    queries: Sequence[str], texts: Sequence[str], *, split: Callable[[str], list[str]]
) -> tuple[Matrix, Matrix]:
    """Count terms in the queries and in the texts: a row for each, and a column per term.

    Every ranker takes these two matrices, and returns a query-by-document matrix of scores.
    A query term that no text holds is dropped.
    """
    query_terms = [Counter(split(query)) for query in queries]
    text_terms = [Counter(split(text)) for text in texts]
    vocabulary = sorted({term for terms in text_terms for term in terms})
    columns = {term: column for column, term in enumerate(vocabulary)}
    counts = np.zeros((len(queries) + len(texts), len(columns)))
    for row, terms in enumerate(query_terms + text_terms):
        for term in terms.keys() & columns.keys():
            counts[row, columns[term]] = terms[term]
    return counts[: len(queries)], counts[len(queries) :]


def bm25(queries: Matrix, documents: Matrix, *, k1: float = 1.2, b: float = 0.75) -> Matrix:
    """Okapi BM25 (Robertson et al., 1994), with Lucene's idf, which is never negative."""
    holding = np.count_nonzero(documents, axis=0)
    idf = np.log(1 + (len(documents) - holding + 0.5) / (holding + 0.5))
    lengths = documents.sum(axis=1, keepdims=True)
    saturated = documents * (k1 + 1) / (documents + k1 * (1 - b + b * lengths / lengths.mean()))
    return _only_matching(queries @ (idf * saturated).T, queries, documents)


def query_likelihood(queries: Matrix, documents: Matrix, *, mu: float = 200) -> Matrix:
    """Log-likelihood of the query, with Dirichlet smoothing (Zhai and Lafferty, 2001).

    `mu` is a tenth of the usual value because these documents are so short.
    """
    background = documents.sum(axis=0) / documents.sum()
    models = (documents + mu * background) / (documents.sum(axis=1, keepdims=True) + mu)
    return _only_matching(queries @ np.log(models).T, queries, documents)


def rm3(
    queries: Matrix, documents: Matrix, *, feedback_documents: int = 5, feedback_terms: int = 20
) -> Matrix:
    """Query likelihood, after adding terms from the best results (Abdul-Jaleel et al., 2004)."""
    likelihoods = np.exp(query_likelihood(queries, documents))
    weights = _shares(_keep_largest(likelihoods, feedback_documents))
    feedback = _shares(_keep_largest(weights @ _shares(documents), feedback_terms))
    return query_likelihood((_shares(queries) + feedback) / 2, documents)


def tfidf_cosine(queries: Matrix, documents: Matrix) -> Matrix:
    """The cosine between TF-IDF vectors."""
    query_vectors, document_vectors = _tfidf(queries, documents)
    return _only_matching(query_vectors @ document_vectors.T, queries, documents)


def lsa(queries: Matrix, documents: Matrix, *, dimensions: int = 24) -> Matrix:
    """Latent semantic analysis (Deerwester et al., 1990): it can match with no word in common."""
    vectors = embed(np.vstack([queries, documents]), documents, dimensions=dimensions)
    return vectors[: len(queries)] @ vectors[len(queries) :].T


def embed(texts: Matrix, documents: Matrix, *, dimensions: int) -> Matrix:
    """Unit vectors in the space of the documents' main concepts."""
    text_vectors, document_vectors = _tfidf(texts, documents)
    concepts = np.linalg.svd(document_vectors, full_matrices=False).Vh[:dimensions].T
    return _unit_rows(text_vectors @ concepts)


def format_run(name: str, topic_ids: Sequence[str], doc_ids: Sequence[str], scores: Matrix) -> str:
    """Write each topic's best results as TREC run lines."""
    lines = []
    # Rounding comes before ranking, since the last bits differ between linear algebra libraries.
    # Adding zero turns -0.0 into 0.0.
    for topic_id, row in zip(topic_ids, scores.round(4) + 0.0, strict=True):
        # Ties go to the later document id, as in trec_eval, so the ranks agree with the scoring.
        ranked = sorted(zip(row.tolist(), doc_ids, strict=True), reverse=True)
        lines += [
            f"{topic_id} Q0 {doc_id} {rank} {score:.4f} {name}\n"
            for rank, (score, doc_id) in enumerate(ranked[:RESULTS_PER_TOPIC], start=1)
            if score != NOT_RETRIEVED
        ]
    return "".join(lines)


def _content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if not _STOP_WORDS.fullmatch(word)]


def _only_matching(scores: Matrix, queries: Matrix, documents: Matrix) -> Matrix:
    return np.where(queries @ documents.T > 0, scores, NOT_RETRIEVED)


def _keep_largest(rows: Matrix, count: int) -> Matrix:
    # Many terms tie. Rounding and a stable sort make every platform keep the same ones.
    order = np.argsort(-_shares(rows).round(10), axis=1, kind="stable")
    return np.where(order.argsort(axis=1) < count, rows, 0.0)


def _tfidf(queries: Matrix, documents: Matrix) -> tuple[Matrix, Matrix]:
    idf = np.log(len(documents) / np.count_nonzero(documents, axis=0))
    return _unit_rows(np.log1p(queries) * idf), _unit_rows(np.log1p(documents) * idf)


def _shares(rows: Matrix) -> Matrix:
    return _divide_rows(rows, rows.sum(axis=1, keepdims=True))


def _unit_rows(rows: Matrix) -> Matrix:
    return _divide_rows(rows, np.linalg.norm(rows, axis=1, keepdims=True))


def _divide_rows(rows: Matrix, divisors: Matrix) -> Matrix:
    return rows / np.where(divisors > 0, divisors, 1.0)
