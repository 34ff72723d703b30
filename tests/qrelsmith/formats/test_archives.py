import gzip
import io
import tarfile
import tracemalloc
import zipfile

import pytest

from qrelsmith.formats import archives, listings
from qrelsmith.formats.archives import is_archive, members
from tests.qrelsmith.files import as_file, refusal, workbook
from tests.qrelsmith.formats.packing import PACKERS, tarred, zipped

every_kind = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


def unpack(source, name="f"):
    return {path: file.read() for path, file in members(source, name=name)}


@every_kind
def test_files_come_in_the_archives_order_without_what_systems_leave_there(pack):
    clutter = ["__MACOSX/runs/._b", "runs/._b", "runs/.DS_Store", "Thumbs.db", "runs/README.md"]
    archive = as_file(pack({"./runs/b": "2", **dict.fromkeys(clutter, "x"), "é.gz": "1"}))

    assert is_archive(archive)
    assert list(unpack(archive).items()) == [("runs/b", b"2"), ("é.gz", b"1")]


@every_kind
def test_a_members_name_is_never_a_path_on_disk(pack, tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")

    files = unpack(as_file(pack({"../up": "1", f"{tmp_path}/whole": "2", "a\x1bb": "3"})))

    assert (list(files.values()), list(files)[2]) == ([b"1", b"2", b"3"], "a?b")
    assert [path.name for path in tmp_path.rglob("*")] == ["inner"]


@pytest.mark.parametrize(
    "content", [b"", b"1 0 a 1\n", gzip.compress(b"1"), b"\x1f\x8bxx", b"x" * 257 + b"ustar 1"]
)
def test_other_files_are_no_archives(content):
    assert not is_archive(as_file(content))


def test_a_workbook_is_no_archive():
    assert not is_archive(as_file(workbook(one=[["a"]])))


@every_kind
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (dict.fromkeys("abcd", ""), "more files than the limit of 3"),
        ({"a": "x" * 300, "b": "x" * 300, "c": "x" * 300}, "archive is larger than the limit"),
        ({"a.gz": gzip.compress(bytes(500)), "b": "x" * 300}, "archive is larger than the limit"),
        ({"a.gz": gzip.compress(bytes(900))}, "'a.gz' is larger than the limit"),
        ({"a": "x", "b": "x" * 790}, "'b' is larger than the limit"),
        ({"a" * 6000: "x"}, "list of files is larger than the limit"),
    ],
)
def test_an_archive_past_a_limit_gives_no_file(monkeypatch, pack, files, cause):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 3)
    monkeypatch.setattr(archives, "MAX_TREC_BYTES", 780)
    monkeypatch.setattr(listings, "MAX_LISTING_BYTES", 5000)

    assert cause in refusal(lambda file, name: next(members(file, limit=800)), pack(files))


def test_a_tar_that_claims_a_huge_name_is_refused_in_little_memory():
    header = tarfile.TarInfo("a")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 2**31
    content = gzip.compress(header.tobuf()) + gzip.compress(bytes(2**20)) * 2048
    tracemalloc.start()
    try:
        assert "list of files is larger" in refusal(unpack, content)
        assert tracemalloc.get_traced_memory()[1] < 40 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("cut", [700, 1024, 1100])
def test_a_tar_that_is_cut_short_loses_no_file_silently(cut):
    content = tarred({"a": "1", "b": "2"})[:cut]

    assert refusal(unpack, content) == "f: the archive is truncated or damaged"


def test_a_link_is_refused_and_never_followed():
    link, file = tarfile.TarInfo("run"), io.BytesIO()
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(link)

    assert "'run' is a link" in refusal(unpack, file.getvalue())


def test_a_zip_of_another_method_or_of_nothing_is_refused():
    assert "deflate" in refusal(unpack, zipped({"a": "1"}, zipfile.ZIP_BZIP2))
    assert refusal(unpack, zipped({})) == "f: the archive holds no file to read"


def test_an_archive_inside_another_is_refused():
    assert "'in.tar' is an archive too" in refusal(unpack, zipped({"in.tar": tarred({"a": "1"})}))
