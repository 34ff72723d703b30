"""Embeddings from a NumPy .npy file, which is mapped into memory and never unpickled."""

import os
from tokenize import TokenError

import numpy as np

from qrelsmith.drift.kernel import Vectors
from qrelsmith.drift.mmd import usable
from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MAX_VECTOR_LENGTH, MIB
from qrelsmith.formats.sources import open_binary, source_name

_MAGIC = np.lib.format.MAGIC_PREFIX
_SAVING = "save one array of numbers with numpy.save, with a row for each vector"


def holds_embeddings(path: str) -> bool:
    if path.lower().endswith((".npy", ".npz")):
        return True
    # Looking into a pipe would use it up.
    return os.path.isfile(path) and _has_magic(path)  # noqa: PTH113 (Path's raises on a long name)


def read_embeddings(path: str) -> Vectors:
    def refusal(cause: str) -> InputError:
        return InputError(cause, file=source_name(path, None))

    if not _has_magic(path):
        raise refusal(f"this is not a .npy file; {_SAVING}")
    try:
        vectors: Vectors = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError, EOFError, OSError):
        cause = "the file is damaged, or holds Python objects, which are never loaded"
        raise refusal(f"{cause}; {_SAVING}") from None
    if vectors.dtype.kind not in "biuf" or vectors.ndim != 2 or not vectors.shape[1]:
        raise refusal(
            f"the array has the shape {vectors.shape} and type {vectors.dtype}; {_SAVING}"
        )
    rows, width = vectors.shape
    if width > MAX_VECTOR_LENGTH:
        raise refusal(f"the vectors are longer than the limit of {MAX_VECTOR_LENGTH:,} numbers")
    if rows < 2:
        raise refusal(f"at least 2 vectors are needed, but the file has {rows}")
    for start in range(0, rows, step := MIB // width):
        if not (fine := usable(vectors[start : start + step])).all():
            place = f"vector {start + fine.argmin():,} (counting from 0)"
            raise refusal(f"{place} holds NaN, infinity or a number too large to square")
    return vectors


def _has_magic(path: str) -> bool:
    with open_binary(path, source_name(path, None)) as (_, start):
        return start.startswith(_MAGIC)
