"""Which runs were in the pools behind a release."""

import json
from functools import lru_cache

from judging.models import Release
from pooling.pooled import Pooled, run_ids_by_pool

NOT_POOLED = (
    "A run that is not pooled was in none of this release's pools. What only it found is "
    "unjudged, so it may be better than it scores."
)


def pooled_for(release: Release) -> Pooled:
    return _read(release, release.manifest.name)


@lru_cache(maxsize=64)
def _read(release: Release, file: str) -> Pooled:
    """`file` is unique, where a row's id may recur."""
    with release.manifest.storage.open(file, "rb") as stored:
        pools = json.load(stored).get("pools", [])
    here = run_ids_by_pool(release.project_id) if pools else {}
    for pool in pools:
        for run, pk in zip(pool["runs"], here[pool["id"]], strict=True):
            run["id"] = pk
    return Pooled.among(pools)
