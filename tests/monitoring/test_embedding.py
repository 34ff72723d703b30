import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import numpy as np
import pytest

from monitoring import embedding
from projects.errors import Conflict


class SentenceTransformer:
    """As much of the library's as is used. benchmarks/drift_real.py runs the real one."""

    def __init__(self, source, trust_remote_code):
        if source != "/srv/models/mini" or trust_remote_code:
            raise OSError(f"{source} is missing")
        self.asked = []

    def encode(self, texts, normalize_embeddings, show_progress_bar):
        self.asked += texts
        return np.array([[len(text), 1] for text in texts])

    def get_embedding_dimension(self):
        return 2


@pytest.fixture(autouse=True)
def library(settings, monkeypatch):
    settings.EMBEDDING_MODELS = ["/srv/models/mini", "/srv/models/lost"]
    spec = ModuleSpec("stand_in", None)
    module = SimpleNamespace(SentenceTransformer=SentenceTransformer, __spec__=spec)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    yield
    embedding.MODELS.unload()


def test_each_text_gets_its_row_and_the_model_sees_it_once():
    vectors = embedding.embed("mini", ["abc", "a", "abc"])

    assert vectors.tolist() == [[3, 1], [1, 1], [3, 1]]
    assert vectors.dtype == np.float32
    assert embedding.MODELS.loaded("mini").asked == ["abc", "a"]
    assert embedding.embed("mini", []).shape == (0, 2)


def test_only_what_an_administrator_lists_is_loaded_and_no_path_is_told(settings):
    with pytest.raises(Conflict, match="has allowed only mini, lost"):
        embedding.embed("/srv/models/mini", ["a"])
    with pytest.raises(Conflict, match=r"could not be loaded \(OSError") as raised:
        embedding.embed("lost", ["a"])
    assert "/srv" not in str(raised.value)
    settings.EMBEDDING_MODELS = []
    with pytest.raises(Conflict, match="QRELSMITH_EMBEDDING_MODELS"):
        embedding.embed("mini", ["a"])


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    with pytest.raises(Conflict, match="extra `embeddings`"):
        embedding.embed("mini", ["a"])
