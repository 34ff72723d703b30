"""The frames that a pool keeps as files: its random draw, and a batch that is being queued."""

from io import BytesIO

import polars as pl
from django.core.files.base import ContentFile
from django.db.models import QuerySet
from django.db.models.fields.files import FieldFile

from pooling.models import Pool
from projects.drafts import Drafts
from projects.models import Project
from projects.other_ids import under_present_ids


def sample_of(pool: Pool) -> pl.DataFrame | None:
    """All that its draw could have taken: topic, doc, stratum, probability and drawn."""
    return read_frame(pool, pool.sample) if pool.sample else None


def sampled_pools(project: Project) -> QuerySet[Pool]:
    """Those that keep a draw, whatever their state. Oldest first."""
    return project.pools.exclude(sample="").order_by("number")


def read_frame(pool: Pool, file: FieldFile) -> pl.DataFrame:
    """Under the ids that the topics have now."""
    with file.storage.open(str(file), "rb") as stored:
        return under_present_ids(pool.project, pl.read_parquet(stored.read()))


def store_frame(drafts: Drafts, file: FieldFile, frame: pl.DataFrame) -> None:
    written = BytesIO()
    frame.write_parquet(written)
    drafts.save(file, "frame", ContentFile(written.getvalue()))
