"""A real model, asked through a real server, against NIST's grades of DL 2019 passages.

python -m benchmarks.model_judge chat http://127.0.0.1:8080/v1 MODEL [--pairs 40] [--free]
python -m benchmarks.model_judge cross-encoder cross-encoder/ms-marco-MiniLM-L6-v2 [--pairs 600]
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from collections import Counter
from typing import Any

import httpx
import numpy as np
from sklearn.metrics import cohen_kappa_score

from benchmarks.driving import Project, tokens_for
from tests.serving import server
from tests.shared_data import SHARED

DATA, SEED = SHARED / "data/trec-dl-2019-passage", 0
Grades = dict[tuple[str, str], int]


def sample_of(grades: Grades, size: int) -> Grades:
    return dict(random.Random(SEED).sample(sorted(grades.items()), size))


def add_run(project: Project, name: str, pairs: Grades) -> None:
    docs = {doc for _, doc in pairs}
    with gzip.open(DATA / "passages.jsonl.gz", "rt", encoding="utf-8") as passages:
        texts = [line.strip() for line in passages if json.loads(line)["doc_id"] in docs]
    project.upload("documents/", texts)
    project.upload(
        "runs/", [f"{t} Q0 {doc} {n} {-n} {name}" for n, (t, doc) in enumerate(pairs, 1)]
    )


def label(project: Project, run: str, **settings: Any) -> dict[tuple[str, str], Any]:
    model, choice = f"models/{project.post('models/', **settings)['id']}/", {"runs": [run]}
    choice |= {"depth": 1000}
    print("Estimated:", project.post(f"{model}estimate/", **choice))
    began = time.monotonic()
    try:
        project.finish(project.post(f"{model}labellings/", **choice))
    except RuntimeError as error:
        print("Stopped:", error)
    print(f"In {time.monotonic() - began:.0f} s:", project.get(f"{model}labellings/")["results"][0])
    for row in project.get(f"{model}labels/?failed=true")["results"]:
        print("Failed:", row["failure"], repr(row["reply"][:120]))
    rows = project.get(f"{model}labels/?page_size=1000")["results"]
    return {(row["topic"], row["doc"]): row for row in rows}


def report(rows: dict[tuple[str, str], Any], nist: Grades) -> None:
    if rows:
        ours, theirs = np.array([(row["grade"], nist[pair]) for pair, row in rows.items()]).T
        for who, grades in (("The model", ours), ("NIST", theirs)):
            print(f"{who}: {sorted(Counter(grades.tolist()).items())}")
        print(
            f"The same grade: {(ours == theirs).sum()} of {len(rows)}. "
            f"Kappa {cohen_kappa_score(ours, theirs):.2f}, "
            f"and for grade 2 or more {cohen_kappa_score(ours >= 2, theirs >= 2):.2f}."
        )


def chat(project: Project, nist: Grades, asked: argparse.Namespace) -> None:
    add_run(project, "sample", sample_of(nist, asked.pairs or 40))
    settings = {"url": asked.url, "model": asked.model, "allow_host": True, "max_tokens": 40}
    report(label(project, "sample", structured=not asked.free, **settings), nist)


def cross_encoder(project: Project, nist: Grades, asked: argparse.Namespace) -> None:
    """Thresholds give NIST's shares of the grades on half of the topics, and face the others."""
    topics, size = sorted({topic for topic, _ in nist}), (asked.pairs or 600) // 2
    for name, half in (("fit", topics[::2]), ("test", topics[1::2])):
        add_run(project, name, sample_of({p: g for p, g in nist.items() if p[0] in half}, size))
    settings = {"kind": "cross_encoder", "model": asked.model}
    fitted = label(project, "fit", name="scores", thresholds=[-1, 0, 1], **settings)
    shares = [np.mean([nist[pair] < grade for pair in fitted]) for grade in (1, 2, 3)]
    scores = [float(row["reply"]) for row in fitted.values()]
    print("Thresholds:", thresholds := np.quantile(scores, shares).round(1).tolist())
    report(label(project, "test", thresholds=thresholds, **settings), nist)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(required=True)
    remote, local = kinds.add_parser("chat"), kinds.add_parser("cross-encoder")
    remote.add_argument("url")
    remote.add_argument("--free", action="store_true", help="without a JSON schema")
    for kind, work in ((remote, chat), (local, cross_encoder)):
        kind.add_argument("model")
        kind.add_argument("--pairs", type=int)
        kind.set_defaults(work=work)
    asked = parser.parse_args()
    lines = map(str.split, (DATA / "qrels.txt").read_text().splitlines())
    nist = {(topic, doc): int(grade) for topic, _, doc, grade in lines}
    with (
        tempfile.TemporaryDirectory() as folder,
        server("serve", folder, QRELSMITH_CROSS_ENCODERS=asked.model) as addresses,
    ):
        [token] = tokens_for(folder, ["owner", "--admin"])
        project = Project(addresses[0], token)
        project.create()
        # An assessor would be shown no label.
        member = f"{project.address}api/v1/projects/p/members/owner/"
        headers = {"Authorization": f"Token {token}"}
        httpx.put(member, json={"roles": ["owner"]}, headers=headers).raise_for_status()
        project.upload("topics/", (DATA / "topics.tsv").read_text().splitlines())
        asked.work(project, nist, asked)


if __name__ == "__main__":
    main()
