"""`qrelsmith judge`, from files to a file."""

import signal
import subprocess
from contextlib import contextmanager
from itertools import takewhile
from types import SimpleNamespace
from urllib.parse import urljoin

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.driving import answer, wait_until_saved
from tests.serving import COMMAND, migrated

HOLES = [f"{run}{rank}" for run in "ab" for rank in range(2, 16)]
ARGUMENTS = "qrels a b --topics topics.tsv --documents docs.tsv -m P@15 --port 0 --data data"


@pytest.fixture
def folder(tmp_path):
    migrated(tmp_path / "data", sqlite=True)
    (tmp_path / "qrels").write_text("01 0 a1 2\n01 0 b1 0\n01 0 b2 -1\n")
    (tmp_path / "topics.tsv").write_text("01\tflat tyre\n")
    (tmp_path / "docs.tsv").write_text("".join(f"{doc}\tSome text on tyres.\n" for doc in HOLES))
    for run in "ab":
        lines = (f"01 Q0 {run}{rank} {rank} {-rank} {run}\n" for rank in range(1, 17))
        (tmp_path / run).write_text("".join(lines))
    return tmp_path


@contextmanager
def judging(folder, stop=signal.SIGTERM):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": folder}
    with subprocess.Popen([COMMAND, "judge", *ARGUMENTS.split()], **options) as process:
        try:
            greeting = "".join(takewhile(lambda line: "Ctrl+C" not in line, process.stdout))
            sitting = SimpleNamespace(greeting=greeting, link=greeting.split()[-1])
            assert sitting.link.startswith("http://127.0.0.1:"), greeting
            yield sitting
        finally:
            process.send_signal(stop)
        sitting.printed = process.stdout.read()
    assert "Traceback" not in sitting.printed, sitting.printed


def grade_next(page, count):
    """Run b's documents are relevant, and run a's are not."""
    for _ in range(count):
        doc = page.locator(".document .id").inner_text()
        assert answer(page, "1" if doc.startswith("b") else "0") == doc
        wait_until_saved(page)
        yield doc


def refusal(folder, *more):
    line = [COMMAND, "judge", *ARGUMENTS.split(), *more]
    finished = subprocess.run(line, capture_output=True, text=True, cwd=folder, timeout=100)
    assert (finished.returncode, finished.stdout) == (2, ""), finished.stderr
    return finished.stderr


def test_the_holes_are_judged_once_across_a_crash_and_merged_into_the_qrels(visit, folder):
    with judging(folder, stop=signal.SIGKILL) as first:
        page = visit(first.link)
        judged = list(grade_next(page, 3))
        expect(page.locator("button[name=grade]")).to_have_count(3)
        assert httpx.get(urljoin(first.link, "../wrong/"), trust_env=False).status_code == 404
        page.close()
    docs, changed = folder / "docs.tsv", judged.pop()
    docs.write_text(docs.read_text().replace(f"{changed}\tSome", f"{changed}\tOther"))

    with judging(folder) as second:
        page = visit(second.link)
        judged += grade_next(page, 26)
        expect(page.get_by_role("heading", name="No hole is left for you")).to_be_visible()
        page.close()

    assert "The top 15 has 28 holes left." in first.greeting
    assert "You have given 2 grades. The top 15 has 26 holes left." in second.greeting
    assert sorted(judged) == sorted(HOLES)
    merged = {"a1": 2, "b1": 0} | {doc: int(doc.startswith("b")) for doc in HOLES}
    lines = [f"01 0 {doc} {grade}" for doc, grade in sorted(merged.items())]
    assert (folder / "qrels.merged.txt").read_text().splitlines() == lines
    rows = [line.split() for line in second.printed.splitlines()]
    assert ["a", "0.0667", "6.7%", "0.0667", "100.0%"] in rows
    assert ["b", "0.0000", "6.7%", "0.9333", "100.0%"] in rows
    assert "b less a: +0.8667." in second.printed

    (folder / "topics.tsv").write_text("01\tbroken chain\n")
    assert "you judged topic '01' as 'flat tyre'" in refusal(folder)


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("topics.tsv", "1\tflat tyre\n", "its topic ids do not line up with the qrels'"),
        ("docs.tsv", "x\tSome text.\n", "docs.tsv: it has no text for a10, a11"),
        ("qrels.merged.txt", "mine\n", "it exists, and was not made from these qrels"),
    ],
)
def test_files_that_do_not_fit_are_refused_and_left_alone(folder, file, text, fault):
    (folder / file).write_text(text)

    assert fault in refusal(folder)
    assert (folder / file).read_text() == text
