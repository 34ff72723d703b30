"""Embeddings from the local model. Each query is embedded once."""

import hashlib

import numpy as np
import polars as pl
from numpy.typing import NDArray

from monitoring import embedding
from monitoring.models.drift import CachedEmbedding
from projects.database import batches
from projects.models import Project
from projects.topic_turns import beside_judging


def local_vectors(project: Project, model: str, rows: pl.DataFrame) -> NDArray[np.float32]:
    asked = dict(rows.sort("at")["text", "at"].rows())
    digests = {text: _digest(model, text) for text in asked}
    known: dict[str, bytes] = {}
    for batch in batches(digests.values()):
        cached = CachedEmbedding.objects.filter(project=project, digest__in=batch)
        known |= {key: bytes(vector) for key, vector in cached.values_list("digest", "vector")}
    for texts in batches([text for text in asked if digests[text] not in known], 500):
        made = []
        for text, vector in zip(texts, embedding.embed(model, texts), strict=True):
            known[digests[text]] = stored = vector.astype("<f4").tobytes()
            fields = {"digest": digests[text], "vector": stored, "asked": asked[text]}
            made.append(CachedEmbedding(project=project, **fields))
        with beside_judging():
            CachedEmbedding.objects.bulk_create(made, ignore_conflicts=True)
    return np.array([np.frombuffer(known[digests[text]], "<f4") for text in rows["text"]])


def _digest(model: str, text: str) -> str:
    return hashlib.sha256(f"{model}\0{text}".encode()).hexdigest()[:32]
