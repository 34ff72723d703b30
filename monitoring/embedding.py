"""Embeddings of logged queries from a model on the server, for logs that bring none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from judging.assistant.local_models import LocalModels

MODELS = LocalModels(
    noun="embedding model",
    setting="EMBEDDING_MODELS",
    extra="embeddings",
    library_class="SentenceTransformer",
)
on_offer, why_none, require_usable = MODELS.on_offer, MODELS.why_none, MODELS.require_usable


def embed(model_name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """A vector of length 1 for each text. Raises `Conflict` if the model cannot be used."""
    model = MODELS.loaded(model_name)
    if not texts:
        return np.empty((0, model.get_embedding_dimension()), np.float32)
    # A log repeats itself, and the model is slow.
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    with MODELS.in_use:
        vectors = model.encode([*rows], normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, np.float32)[[rows[text] for text in texts]]
