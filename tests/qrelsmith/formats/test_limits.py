"""Input beyond the stated limits is refused by a process that has little memory to spend."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

from qrelsmith.formats.limits import MIB
from tests.qrelsmith.files import parquet

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")

CAP = 200 * MIB
SCRIPT = f"""
import json, re, resource, sys
import polars, qrelsmith
from qrelsmith.formats import documents, topics

polars.LazyFrame({{"warm": [1]}}).collect()
used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + {CAP}, resource.RLIM_INFINITY))
said = {{}}
for path in sys.argv[1:]:
    try:
        getattr(qrelsmith, "read_" + path.split(".")[1])(path)
    except qrelsmith.InputError as error:
        said[path] = error.cause
try:
    bytes({CAP} + 50 * 2**20)
except MemoryError:
    said["cap"] = "holds"
print(json.dumps(said))
"""


def bomb(start, filling, mebibytes=300):
    return gzip.compress(start) + gzip.compress(filling * (MIB // len(filling))) * mebibytes


def far_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "query")
        sheet.write("XFD1048576", "stray")
    return file.getvalue()


def large_workbook():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as part,
    ):
        part.writelines([b" " * MIB] * 257)
    return file.getvalue()


def test_each_is_refused_for_its_limit_under_a_cap_on_memory(tmp_path):
    shared_text = pl.select(id=pl.int_range(400), text=pl.lit("a" * MIB).cast(pl.Categorical))
    cases = {
        "size.topics": (bomb(b"", b"a\n"), "limit of 256 MiB"),
        "ratio.documents": (bomb(b"1\ta\n", b" " * 4095 + b"\n"), "limit of 500 times"),
        "lines.topics": (bomb(b"", b"\n", 20), "limit of 20,000,000"),
        "line.documents": (bomb(b"1\t", b"a", 60), "limit of 16 MiB"),
        "columns.documents": (bomb(b"1", b"\ta", 15), "limit of 20,000"),
        "commas.documents": (bomb(b"1", b",ab", 15), "limit of 20,000"),
        "cell.documents": (bomb(b'id,text\n1,"', b"a" * 999 + b"\n", 60), "or 16 MiB"),
        "value.documents": (bomb(b'[{"text": "', b"a,", 60), "limit of 16 MiB"),
        "element.documents": (bomb(b"<DOC>", b"a\n", 60), "limit of 16 MiB"),
        "nesting.documents": (bomb(b"", b"[", 15), "limit of 64 levels"),
        "rectangle.topics": (far_cell(), "limit of 2,048 MiB of memory"),
        "workbook.documents": (large_workbook(), "limit of 256 MiB"),
        "rows.topics": (parquet(pl.select(query=pl.repeat(True, 20_000_001))), "limit of 20,000,"),
        "shared.topics": (parquet(shared_text), "limit of 256 MiB"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)

    command = [sys.executable, "-c", SCRIPT, *cases]
    said = json.loads(subprocess.check_output(command, cwd=tmp_path, timeout=120))

    assert said.pop("cap") == "holds"
    assert {
        name: said.get(name) for name in cases if cases[name][1] not in said.get(name, "")
    } == {}
