"""Archives made in memory."""

import gzip
import io
import tarfile
import zipfile

from tests.qrelsmith.files import as_file


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member, file = tarfile.TarInfo(name), as_file(content)
            member.size = len(file.getvalue())
            archive.addfile(member, file)
    return packed.getvalue()


PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files), mtime=0),
    "zip.gz": lambda files: gzip.compress(zipped(files), mtime=0),
}
