"""`qrelsmith judge` over several sittings, with the API in place of its server."""

import argparse
import signal
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.test import Client

from projects import accounts
from projects.models import Job, Project, User
from qrelsmith.commands.arguments.judging import FILLING
from qrelsmith.commands.arguments.shared import QRELS, RUNS
from qrelsmith.errors import InputError
from qrelsmith_site import judge_command
from tests.campaign import run_text
from workflows.laptop import keeping
from workflows.laptop.sitting import Sitting

MERGED = Path("qrels.merged.txt")


@pytest.fixture
def sit(db, tmp_path, monkeypatch, settings):
    """A sitting in which every hole gets a 1. It returns the merged file's lines."""
    monkeypatch.chdir(tmp_path)
    settings.DATA_DIR, settings.LAPTOP = tmp_path, {}
    Path("qrels").write_text("1 0 a 1\n")
    Path("topics.tsv").write_text("1\ttea\n2\tcoffee\n")
    Path("docs.tsv").write_text("b\tSome text.\nc\tMore text.\n")
    Path("run").write_text(run_text("run", {"1": "ab", "2": "c"}))
    monkeypatch.setattr(Sitting, "followed", nullcontext)
    monkeypatch.setattr(judge_command, "listen", lambda host, port: (None, ""))
    monkeypatch.setattr(judge_command, "run_server", judge_everything)
    on_hang_up = signal.signal(signal.SIGHUP, signal.SIG_DFL)

    def sit(more="", run="run"):
        line = f"qrels {run} --topics topics.tsv --documents docs.tsv --no-browser {more}"
        args = argparse.ArgumentParser(parents=[QRELS, RUNS, FILLING]).parse_args(line.split())
        judge_command.judge(argparse.Namespace(**vars(args), host="", port=0))
        return MERGED.read_text().splitlines()

    yield sit
    signal.signal(signal.SIGHUP, on_hang_up)


def judge_everything(listener, greeting):
    token = accounts.create_token(User.objects.get(), name="tests")[1]
    client = Client(headers={"Authorization": f"Token {token}"})
    queue = f"/api/v1/projects/{Project.objects.latest('pk').slug}/assignments/next/"
    while (dealt := client.post(queue)).status_code == 200:
        client.post(f"/api/v1/assignments/{dealt.json()['id']}/judgment/", {"grade": 1})


def test_a_merged_file_that_was_changed_by_hand_is_not_overwritten(sit):
    assert sit() == sit() == ["1 0 a 1", "1 0 b 1"]
    MERGED.write_text("1 0 a 1\n1 0 b 0\n")

    with pytest.raises(InputError, match="has been changed since"):
        sit()

    assert MERGED.read_text() == "1 0 a 1\n1 0 b 0\n"
    MERGED.unlink()
    assert sit() == ["1 0 a 1", "1 0 b 1"]


def test_the_merged_file_of_other_qrels_is_not_overwritten(sit):
    sit()
    MERGED.unlink()
    Path("qrels").rename("first")
    Path("second").write_text("1 0 a 0\n")
    Path("qrels").symlink_to("second")
    theirs = sit()
    Path("qrels").unlink()
    Path("first").rename("qrels")

    with pytest.raises(InputError, match="give another --output"):
        sit()

    assert MERGED.read_text().splitlines() == theirs


def test_grades_that_the_file_leaves_out_are_told_of_and_kept(sit, capsys):
    assert "2 0 c 1" in sit("--new-topics")
    assert "left out of the file" not in capsys.readouterr().err

    assert "2 0 c 1" not in sit()
    assert "only with --new-topics: 1 grade" in capsys.readouterr().err

    Path("docs.tsv").write_text("b\tAnother text.\nc\tMore text.\n")
    assert "2 0 c 1" in sit("--new-topics")
    assert "text has changed: 1 grade" in capsys.readouterr().err


def test_a_changed_query_is_refused_though_these_runs_have_no_hole_for_it(sit):
    sit()
    Path("topics.tsv").write_text("1\tbicycles\n")
    Path("other").write_text(run_text("other", {"1": "a"}))

    with pytest.raises(InputError, match="you judged topic '1' as 'tea'"):
        sit(run="other")


def test_it_starts_again_at_once_after_being_stopped_in_the_middle_of_a_job(sit, monkeypatch):
    def interrupted(app):
        if Job.objects.filter(state="queued").update(state="running"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(keeping, "run_until_idle", interrupted)
        with pytest.raises(KeyboardInterrupt):
            sit()

    assert sit() == ["1 0 a 1", "1 0 b 1"]


def test_closing_the_terminal_ends_the_server_as_ctrl_c_does(sit):
    sit()

    assert signal.getsignal(signal.SIGHUP) is signal.default_int_handler
