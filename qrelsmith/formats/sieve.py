"""Lets a reader pass over unwanted records before it has paid for parsing them."""

from collections.abc import Set
from dataclasses import dataclass


@dataclass
class Sieve:
    """A reader may drop what it is sure has another id. The rest is sifted after it."""

    ids: Set[str]
    key: str | None = None
    """The id's key or column, once the first records have shown it."""
