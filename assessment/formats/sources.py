"""Open files and archives, compressed or not, and cut their text into blocks of whole lines."""

import hashlib
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, cast

from isal import igzip_lib
from xopen import xopen

from assessment.formats import limits
from assessment.scoring.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

BLOCK_BYTES = 4 << 20
_BYTE_ORDER_MARK = "\ufeff".encode()
_ENDINGS = r"(?i)(\.(gz|bz2|xz|zst|zip|tar|tgz|tsv|csv|txt|tab|out|parquet))+$"
_DAMAGE: tuple[type[Exception], ...] = (
    *(EOFError, OSError, zlib.error, igzip_lib.IsalError, lzma.LZMAError, ZstdError),
    *(zipfile.BadZipFile, tarfile.TarError, NotImplementedError),
)


@dataclass(frozen=True)
class Source:
    """A decompressed stream, and the name that messages call it by."""

    name: str
    stream: IO[bytes]
    file: IO[bytes]  # on disk

    def share_read(self) -> float:
        size = os.fstat(self.file.fileno()).st_size
        return self.file.tell() / size if size else 0

    def blocks(self) -> Iterator[bytes]:
        """Whole lines, a few megabytes at a time."""
        with _explained(self.name):
            block = self.stream.read(BLOCK_BYTES).removeprefix(_BYTE_ORDER_MARK)
            if b"\0" in block[:4096]:
                raise InputError(
                    f"{self.name} is not plain text. If it is a workbook or UTF-16 "
                    "(“Unicode text”), save it as tab-separated UTF-8."
                )
            end = b"\r" if b"\r" in block and b"\n" not in block else b"\n"
            while block:
                block += self._rest_of_line(end)
                _refuse_long_line(self.name, block, end)
                yield block if end == b"\n" else block.replace(end, b"\n")
                block = self.stream.read(BLOCK_BYTES)

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from io.StringIO(block.decode(errors="replace"), newline=None)

    def _rest_of_line(self, end: bytes) -> bytes:
        if end == b"\n":
            return self.stream.readline(limits.LINE_BYTES + 1)
        rest = bytearray()
        while len(rest) <= limits.LINE_BYTES and (byte := self.stream.read(1)):
            rest += byte
            if byte == end:
                break
        return bytes(rest)


def stem(name: str) -> str:
    """`blast` for `runs/blast.tsv.gz`."""
    base = PurePosixPath(name).name
    return re.sub(_ENDINGS, "", base) or base


def checksum(path: Path) -> str:
    with _explained(path.name), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_litter(name: str) -> bool:
    """What file managers leave beside the real files."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name.startswith(".") or path.name == "Thumbs.db"


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """One file, which may be compressed or be alone in an archive."""
    found = sources(path)
    try:
        yield next(found)
        if another := next(found, None):
            raise InputError(f"{path.name} should hold one file, but also holds {another.name}.")
    finally:
        found.close()


def sources(path: Path, name: str | None = None) -> Generator[Source, None, None]:
    """The file itself, or each member of a zip or tar. Nothing is ever unpacked to disk."""
    name = name or path.name
    with _explained(name), path.open("rb") as file:
        stream = _decompressed(file)
        head = _peek(stream)
        if not _is_archive(head):
            yield Source(name, stream, file)
            return
        members = _zip_members(name, stream) if head.startswith(b"PK") else _tar_members(stream)
        found = 0
        for seen, (member, content) in enumerate(members, 1):
            if seen > limits.ARCHIVE_MEMBERS:
                raise InputError(f"{name} holds more than {limits.ARCHIVE_MEMBERS:,} files.")
            if content and not is_litter(member):
                found += 1
                content = _decompressed(content)
                if _is_archive(_peek(content)):
                    raise InputError(f"{name} holds another archive, {member}. Pack files once.")
                yield Source(f"{name}/{PurePosixPath(member)}", content, file)
        if not found:
            raise InputError(f"{name} holds no files.")


def is_parquet(source: Source) -> bool:
    return _peek(source.stream).startswith(b"PAR1\x15")


def _zip_members(name: str, stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    archive = zipfile.ZipFile(stream)
    if "[Content_Types].xml" in archive.namelist():
        raise InputError(f"{name} is an Office document. Save it as tab-separated text.")
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError(f"{name} is protected by a password. Pack it without one.")
        yield member.filename, None if member.is_dir() else archive.open(member)


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            yield member.name, archive.extractfile(member) if member.isfile() else None
    stream.read(BLOCK_BYTES)  # reaches the checksum of a compressed archive


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    # The wrapper hides the file's name, so that xopen goes by content, not by a misleading ending.
    stream = xopen(io.BufferedReader(_Nameless(file)), "rb", threads=0)
    return cast(IO[bytes], stream)


class _Nameless(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = cast(io.BufferedIOBase, file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        return self._file.readinto(buffer)

    def seekable(self) -> bool:
        return not isinstance(self._file, tarfile.ExFileObject) and self._file.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)


def _peek(stream: IO[bytes]) -> bytes:
    return cast(io.BufferedReader, stream).peek(512)


def _is_archive(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or head[257:263] in (
        b"ustar\0",
        b"ustar ",
    )


def _refuse_long_line(name: str, block: bytes, end: bytes) -> None:
    start = 0
    while len(block) - start > limits.LINE_BYTES:
        start = block.rfind(end, start, start + limits.LINE_BYTES + 1) + 1
        if not start:
            raise InputError(f"{name} has a line of more than {limits.LINE_BYTES:,} bytes.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the failures of opening and decompressing into messages."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {error.filename or name}: {error.strerror}.") from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise  # the disk's fault, not the file's
        raise InputError(f"{name} is cut off or damaged ({error}). Pack it again.") from None
