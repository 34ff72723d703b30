import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from judging.assistant import cross_encoder
from tests.judging.assistant.steps import Model, stocked

SCORES = {"a": 7.0, "b": -9.5, "c": 0.0, "d": float("nan")}
LOCAL = {"kind": "cross_encoder", "model": "mini", "thresholds": [0, 4, 7]}


class CrossEncoder:
    """As much of the library's as is used. benchmarks/model_judge.py runs the real one."""

    num_labels, max_seq_length = 1, 512

    def __init__(self, source, trust_remote_code):
        if source != "/srv/models/mini":
            raise OSError(f"{source} is missing")

    def predict(self, pairs, activation_fn, show_progress_bar):
        return [activation_fn(SCORES[text[-1]]) for _, text in pairs]

    def tokenizer(self, query, text, verbose):
        return {"input_ids": [0] * (513 if text.endswith("c") else 512)}


@pytest.fixture(autouse=True)
def library(campaign, settings, monkeypatch):
    stocked(campaign)
    settings.CROSS_ENCODERS = ["/srv/models/mini", "/srv/models/lost"]
    module = SimpleNamespace(CrossEncoder=CrossEncoder, __spec__=ModuleSpec("stand_in", None))
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    yield
    cross_encoder.MODELS.unload()


def test_recorded_thresholds_turn_scores_into_grades(campaign, engine):
    model = Model(campaign, engine, **LOCAL)

    model.label()

    assert model.grades == {("1", "a"): 3, ("1", "b"): 0, ("1", "c"): 1, ("2", "b"): 0}
    assert model.failures == {("2", "d"): "The score is not a number."}
    row = model.rows()["1", "c"]
    assert (row["reply"], row["cut"], model.rows()["1", "a"]["cut"]) == ("0.0", True, False)
    assert "Grade 2 from a score of 4.0." in row["prompt"]
    assert model.call("PATCH", thresholds=[1, 4, 7]).status_code == 409


def test_only_what_an_administrator_lists_is_loaded_and_no_path_is_told(campaign, engine):
    def refusal(**changes):
        return campaign.owner.post(f"{campaign.path}models/", **LOCAL | changes).json()["detail"]

    assert "has allowed only mini, lost" in refusal(model="/etc")
    assert "needs 3 thresholds" in refusal(thresholds=[0, 7, 4])
    error = Model(campaign, engine, **LOCAL | {"model": "lost"}).label()["error"]
    assert "could not be loaded (OSError" in error
    assert "/srv" not in error


def test_without_the_extra_page_and_api_say_what_to_install(campaign, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    page = campaign.owner.browser().get(f"/{campaign.path}models/new/?kind=cross_encoder")

    assert "extra `cross-encoder`" in page.text
    assert "extra `cross-encoder`" in campaign.owner.post(f"{campaign.path}models/", **LOCAL).text
