"""Bytes to UTF-8: in the encoding that was stated, or else checked to be UTF-8 already."""

import codecs
from collections.abc import Iterator

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Unclear

_ADVICE = "save the file as UTF-8 text, or state its encoding, such as cp1252 or utf-16"
# Python has these codecs too, but no file is saved in them.
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}


def codec_of(encoding: str, name: str) -> str:
    try:
        "".encode(encoding or "utf-8")
        if (codec := codecs.lookup(encoding or "utf-8").name) not in _NOT_FOR_FILES:
            return codec
    except (LookupError, ValueError):
        pass
    cause = f"{quoted(encoding)} is not a known encoding; usual ones are cp1252 and utf-16"
    raise Unclear(cause, about="encoding", file=name)


def as_utf8(chunks: Iterator[bytes], codec: str, name: str) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(codec)(), 1
    try:
        for chunk in chunks:
            recoded = decoder.decode(chunk).encode()
            line += recoded.count(b"\n")
            yield recoded
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        cause = f"this is not {codec} text; state another encoding"
        raise Unclear(cause, about="encoding", file=name, line=line) from None


def check_mark(start: bytes, codec: str, name: str) -> None:
    """Refuse a file whose byte-order mark contradicts the encoding that it would be read in."""
    if start.startswith(codecs.BOM_UTF8) and not codec.startswith("utf-8"):
        raise Unclear(f"this is marked as UTF-8, not {codec}", about="encoding", file=name)
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_wide and not codec.startswith(("utf-16", "utf-32")):
        cause = "this is UTF-16 text; save it as UTF-8, or state its encoding as utf-16"
        raise Unclear(cause, about="encoding", file=name)


def checked_utf8(data: bytes, first_line: int, name: str) -> bytes:
    """Without byte-order marks."""

    def refusal(cause: str, offset: int) -> InputError:
        line = first_line + data.count(b"\n", 0, offset)
        return Unclear(f"{cause}; {_ADVICE}", about="encoding", file=name, line=line)

    if b"\0" in data:
        raise refusal("there is a NUL byte, as in UTF-16 or binary data", data.index(b"\0"))
    if data.isascii():
        return data
    try:
        data.decode()
    except UnicodeDecodeError as error:
        raise refusal(f"byte 0x{data[error.start]:02X} is not UTF-8", error.start) from None
    # Concatenated files carry a mark at the start of each part.
    mark = codecs.BOM_UTF8
    return data.removeprefix(mark).replace(b"\n" + mark, b"\n")
