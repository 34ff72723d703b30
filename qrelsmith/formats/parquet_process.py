"""Prints a Parquet file as slices in Arrow's format, each after its size. `capped.py` runs it."""

import faulthandler
import sys

import polars as pl


def main(most_seconds: int, rows: int, step: int) -> None:
    scan = pl.scan_parquet(sys.stdin.buffer)
    for start in range(0, rows, step):
        faulthandler.dump_traceback_later(most_seconds, exit=True)
        data = scan.slice(start, step).collect().write_ipc(None).getbuffer()
        # Whoever reads the slice may take as long as they like.
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(len(data).to_bytes(8))
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
