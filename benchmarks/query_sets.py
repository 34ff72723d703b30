"""Real queries from the shared data, each once."""

import json
from pathlib import Path

from qrelsmith import read_topics

FILES = {
    "MS MARCO": ["trec-dl-2019-passage/topics.tsv", "formats/topics/topics.dl20.txt"],
    "Million Query": ["formats/topics/topics.mq.1-10000.txt"],
    "Robust": ["formats/topics/topics.robust04.txt"],
    "ESCI": ["opensearch-ubi/esci_us_queryset.json"],
    "Cranfield": ["cranfield/cran.qry.xml"],
    "Vaswani": ["vaswani/query-text.trec"],
    "SciFact": ["formats/topics/beir-scifact.queries.jsonl"],
    "CLEF French": ["formats/topics/topics.clef06fr.mono.fr.txt"],
    "TREC Arabic": ["formats/topics/topics.trec02ar-ar.txt"],
    "FIRE Hindi": ["formats/topics/topics.fire12hi.176-225.txt"],
    "NTCIR Chinese": ["formats/topics/topics.ntcir8zh.eval.txt"],
}


def queries_of(name: str, data: Path) -> list[str]:
    return list(dict.fromkeys(query for file in FILES[name] for query in _read(data / file)))


def _read(path: Path) -> list[str]:
    if path.suffix == ".json":
        return [each["queryText"] for each in json.loads(path.read_bytes())["querySetQueries"]]
    return read_topics(path)["query"].to_list()
