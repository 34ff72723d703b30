"""The file that `qrelsmith judge` writes. It replaces nothing but what it wrote there itself."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import write_whole


@dataclass(frozen=True)
class MergedFile:
    path: Path
    record: Path
    """The checksums of the last two versions, so that a crash between two writes does no harm."""

    def checksum(self) -> str:
        """Empty if there is no file yet. Anyone else's file is refused."""
        try:
            found = sha256(self.path.read_bytes()).hexdigest() if self.path.exists() else ""
        except OSError as error:
            raise self._fault(f"it cannot be read ({error.strerror})") from None
        if found and not self.record.exists():
            raise self._fault("it exists, and was not made from these qrels; give another --output")
        if found and found not in self.record.read_text().split():
            raise self._fault(
                "it has been changed since this command wrote it; move it away to have it written "
                "again from your grades, or give another --output to start afresh"
            )
        return found

    def write(self, content: bytes) -> None:
        old, new = self.checksum(), sha256(content).hexdigest()
        try:
            if new != old:
                write_whole(self.record, f"{old} {new}".encode())
                write_whole(self.path, content, mode=0o666)
        except OSError as error:
            raise self._fault(f"it cannot be written ({error.strerror})") from None

    def _fault(self, cause: str) -> InputError:
        return InputError(cause, file=str(self.path))
