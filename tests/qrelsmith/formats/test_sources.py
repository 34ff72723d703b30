import gzip
import io
import subprocess

import pytest

from qrelsmith import InputError, read_qrels
from qrelsmith.formats import content as content_module
from qrelsmith.formats import limits
from qrelsmith.formats.hints import hinted
from qrelsmith.formats.sources import read_blocks, read_lines
from tests.qrelsmith.files import as_file, question, refusal

QRELS = "1 0 dé 2\n1 0 d2 0\n"
ROWS = [("1", "dé", 2), ("1", "d2", 0)]


@pytest.mark.parametrize(
    "content",
    [
        QRELS.replace("\n", "\r\n"),
        QRELS.replace("\n", "\r"),
        QRELS.rstrip(),
        "\ufeff1 0 dé 2\n\ufeff1 0 d2 0\n",
        gzip.compress(QRELS.encode()),
        gzip.compress(b"1 0 d\xc3") + gzip.compress(b"\xa9 2\n1 0 d2 0\n"),
    ],
    ids=["crlf", "cr", "no final newline", "two marks", "gzip", "gzip in parts"],
)
def test_the_way_a_file_was_saved_changes_nothing(content):
    assert read_qrels(as_file(content)).rows() == ROWS


@pytest.mark.parametrize("size", range(1, 9))
def test_a_line_end_or_a_letter_may_straddle_two_reads(size):
    blocks = list(read_blocks(as_file("é\r\n\r\nbb\rc\r"), "f", size=size, limit=None))

    assert b"".join(block.data for block in blocks).decode() == "é\n\nbb\nc\n"
    assert blocks[-1].first_line + blocks[-1].data.count(b"\n") - 1 == 4


def test_unicode_separators_do_not_end_a_line():
    assert list(read_lines(as_file("a\u2028b\x0cc\n"), "f", limit=None)) == [(1, "a\u2028b\x0cc")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1 0 a 1\n1 0 d\xe9 2\n", "f, line 2: byte 0xE9 is not UTF-8"),
        (QRELS.encode("utf-16"), "f: this is UTF-16 text"),
        (QRELS.encode("utf-16-le"), "f, line 1: there is a NUL byte"),
        (b"BZh91AY...", "f: this is a bzip2 archive"),
        (gzip.compress(QRELS.encode())[:-6], "f: the gzip data is truncated"),
        (gzip.compress(gzip.compress(QRELS.encode())), "f: this is gzipped twice"),
    ],
    ids=["latin-1", "utf-16", "utf-16 unmarked", "bzip2", "cut gzip", "double gzip"],
)
def test_what_is_not_utf8_text_is_refused_by_name(content, message):
    assert refusal(read_qrels, content).startswith(message)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["cp1252", "UTF-16", "utf-16-be", "mac_roman"])
def test_another_encoding_is_asked_for_and_then_read(encoding, pack):
    saved = pack(QRELS.replace("\n", "\r\n").encode(encoding))

    assert question(read_qrels, saved) == {"about": "encoding"}
    assert read_qrels(hinted(as_file(saved), {"encoding": encoding})).rows() == ROWS


@pytest.mark.parametrize(
    ("saved", "encoding", "message"),
    [
        (b"a\n\x81\n", "cp1252", "f, line 2: this is not cp1252 text"),
        ("a\n".encode("utf-16")[:-1], "utf-16", "f, line 1: this is not utf-16 text"),
        ("é\n".encode("utf-8-sig"), "cp1252", "f: this is marked as UTF-8, not cp1252"),
        *((b"a", name, "is not a known encoding") for name in ("ansii", "zip", "punycode", "\0")),
    ],
)
def test_an_encoding_that_does_not_fit_is_refused(saved, encoding, message):
    with pytest.raises(InputError, match=message):
        list(read_lines(hinted(as_file(saved), {"encoding": encoding}), "f", limit=None))


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: cannot be opened"):
        read_qrels(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"directory|cannot be opened"):
        read_qrels(tmp_path)


def test_a_file_open_as_text_is_refused():
    with pytest.raises(InputError, match="mode 'rb'"):
        read_qrels(io.StringIO(QRELS))


def test_an_open_file_is_read_from_its_start_and_stays_open():
    file = as_file(gzip.compress(QRELS.encode()))

    assert read_qrels(file).rows() == read_qrels(file).rows() == ROWS


def test_a_pipe_can_be_read_by_its_path():
    with subprocess.Popen(["printf", QRELS], stdout=subprocess.PIPE) as writer:
        assert read_qrels(f"/dev/fd/{writer.stdout.fileno()}").rows() == ROWS


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_oversized_file_is_refused_before_its_first_line_is_read(pack):
    content = pack(b"a\n" * (limits.MIB // 2))
    assert next(read_lines(as_file(content), "f", limit=limits.MIB)) == (1, "a")

    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        next(read_lines(as_file(content + pack(b"\n")), "f", limit=limits.MIB))


def test_an_endless_line_is_refused():
    content = b"1 0 a 1\n" + b"x" * (limits.MAX_LINE_BYTES + 1)

    assert refusal(read_qrels, content).startswith("f, line 2: the line is longer than the limit")


def test_too_many_lines_are_refused(monkeypatch):
    monkeypatch.setattr(content_module, "MAX_LINES", 2)

    assert read_qrels(as_file(QRELS)).height == 2
    assert "more lines than the limit of 2" in refusal(read_qrels, QRELS + "2 0 a 1\n")
