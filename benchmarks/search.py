"""How quick are the Search page and the item page in a large project?

    python -m benchmarks.search [DOCUMENTS]

A real server holds 200,000 documents of 60 words, a tenth of them in Cyrillic, and as many
judgments, two an item and a tenth with a comment, and one release. The owner is an assessor, so
every answer is checked against what is covered. The baseline is `grep -ciF` on the uploaded file,
whose count must be the server's. Each figure is the median of 5 requests to the API.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import numpy as np

from benchmarks.driving import Project, new_project
from benchmarks.project_size import LABELS_PER_FILE, seconds

SAMPLES = 5
ITEMS_PER_TOPIC = 500
_LATIN, _CYRILLIC = "etaoinshrdlucmfwypvb", "".join(map(chr, range(0x430, 0x444)))


def texts(count: int, length: int, seed: int) -> tuple[list[str], list[str]]:
    """Texts whose words follow Zipf's law, and their vocabulary, commonest first."""
    letters = np.random.default_rng(0).choice(list(_LATIN), (50_000, 9))
    words = ["".join(row[: 3 + rank % 7]) for rank, row in enumerate(letters)]
    chance = 1 / np.arange(1, len(words) + 1)
    picks = np.random.default_rng(seed).choice(len(words), (count, length), p=chance / chance.sum())
    lines = [" ".join(words[pick] for pick in row).capitalize() for row in picks.tolist()]
    lines[::10] = map(in_cyrillic, lines[::10])
    return lines, words


def in_cyrillic(text: str) -> str:
    return text.lower().translate(str.maketrans(_LATIN, _CYRILLIC)).capitalize()


def fill(project: Project, documents: list[str]) -> None:
    items, comments = len(documents) // 2, texts(len(documents), 8, seed=2)[0]
    topics = range(-(-items // ITEMS_PER_TOPIC))
    project.upload("topics/", [f"{topic}\tquery {topic}" for topic in topics])
    project.upload("documents/", documents)
    grades = np.random.default_rng(3).integers(0, 4, 2 * items)
    labels = [
        f"{n // 2 // ITEMS_PER_TOPIC},{n // 2},{'ab'[n % 2]},{grade},{comments[n] * (n % 10 == 1)}"
        for n, grade in enumerate(grades)
    ]
    for start in range(0, len(labels), LABELS_PER_FILE):
        part = labels[start : start + LABELS_PER_FILE]
        project.upload("labels/", ["topic,doc,assessor,grade,comment", *part])
    project.finish(project.post("releases/", name="v1", provisional=True))
    project.wait_until_idle()


def grep(text: str, file: Path) -> int:
    command, utf8 = ["grep", "-ciF", text, str(file)], {**os.environ, "LC_ALL": "C.UTF-8"}
    return int(subprocess.run(command, capture_output=True, env=utf8, check=False).stdout)


def measure(project: Project, words: list[str], file: Path) -> None:
    def report(label: str, path: str, *more: str) -> None:
        taken = median(seconds(partial(project.get, path)) for _ in range(SAMPLES))
        print(label, project.get(path).get("count", ""), f"{taken:.2f}", *more, sep=" | ")

    print("search | found | server, s | grep, s")
    for label, text in {
        "a rare word": words[20_005],
        "the commonest word": words[0],
        "a Cyrillic word": in_cyrillic(words[502]).upper(),
        "a phrase of the two commonest": f"{words[0]} {words[1]}",
    }.items():
        path = "search/?" + urlencode({"kind": "documents", "q": f'"{text}"'})
        if (found := project.get(path)["count"]) != grep(text, file):
            raise RuntimeError(f"The server finds {found} for {label}, and grep does not.")
        baseline = median(seconds(partial(grep, text, file)) for _ in range(SAMPLES))
        report(f"documents, {label}", path, f"{baseline:.2f}")
    for query in (
        f"comments&q={words[502]}",
        "comments",
        "judgments",
        "judgments&topic=7",
        "judgments&assessor=a&grade=3&status=disputed",
        f"judgments&q={words[502]}",
        "items&status=disputed",
        "grades&grade=3",
    ):
        report(query, f"search/?kind={query}")
    report("one item", "item/?topic=7&doc=3600")


def main(count: int = 200_000) -> None:
    lines, words = texts(count, 60, seed=1)
    documents = [f"{doc}\t{text}" for doc, text in enumerate(lines)]
    with tempfile.TemporaryDirectory() as folder, new_project(folder) as project:
        file = Path(folder, "documents.tsv")
        file.write_text("\n".join(documents), encoding="utf-8")
        print(f"{count:,} documents, {file.stat().st_size / 1e6:.0f} MB")
        fill(project, documents)
        measure(project, words, file)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
