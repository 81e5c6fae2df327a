"""Open files and archives, compressed or not, and cut their text into blocks of whole lines."""

import errno
import hashlib
import io
import lzma
import os
import re
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl
from isal import igzip_lib
from xopen import xopen

from assessment.formats.text import limits
from assessment.formats.text.limits import Budget
from assessment.scoring.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

BLOCK_BYTES = 4 << 20
UNPACKED_BYTES = 16 << 20  # the most that is unpacked into memory rather than to disk
_FILES_BEFORE_COUNTING = 100
_STEP_BYTES = 1 << 18
_USUAL_LINE_BYTES = 40
_BYTE_ORDER_MARK = "\ufeff".encode()
_ENDINGS = r"(?i)(\.(gz|bz2|xz|zst|zip|tar|tgz|tsv|csv|txt|tab|out|parquet))+$"
_DAMAGE: tuple[Any, ...] = (  # isal's stubs do not declare its error as a class
    *(EOFError, OSError, zlib.error, igzip_lib.IsalError, lzma.LZMAError, ZstdError),
    *(zipfile.BadZipFile, tarfile.TarError, NotImplementedError),
)


@dataclass
class Source:
    """A decompressed stream, and the name that messages call it by."""

    name: str
    stream: IO[bytes]
    file: IO[bytes]  # on disk
    is_packed: bool = False
    is_at_end: bool = False  # the latest block is known to be the last
    _lines_read: int = 0
    _block_scale: int = 1

    def share_read(self) -> float:
        size = os.fstat(self.file.fileno()).st_size
        return self.file.tell() / size if size else 0

    def blocks(self) -> Iterator[bytes]:
        """Whole lines, a few megabytes at a time."""
        block = self._next_block().removeprefix(_BYTE_ORDER_MARK)
        if b"\0" in block[:4096]:
            raise InputError(
                f"{self.name} is not plain text. If it is a workbook or UTF-16 "
                "(“Unicode text”), save it as tab-separated UTF-8."
            )
        end = b"\r" if b"\r" in block and b"\n" not in block else b"\n"
        # Each block costs some time whatever its size, so long lines get larger blocks.
        tail = block[-_STEP_BYTES:]
        self._block_scale = min(1 + len(tail) // (tail.count(end) + 1) // _USUAL_LINE_BYTES, 4)
        while block:
            with explained(self.name, self._how_far):
                block += self._counted(self._rest_of_line(end))
            _refuse_long_line(self.name, block, end)
            yield block if end == b"\n" else block.replace(end, b"\n")
            block = self._next_block()

    def whole(self, most: int, kind: str) -> bytes:
        """For a `kind` of file that cannot be read line by line."""
        content = io.BytesIO()
        content.writelines(self._up_to(most, kind))
        return content.getvalue()

    @contextmanager
    def unpacked(self, most: int, kind: str) -> Iterator[Path | bytes]:
        """For a `kind` of file that is read out of order: its path or, if it is small, content."""
        if not self.is_packed and self.file.seekable():
            self._refuse_size(os.fstat(self.file.fileno()).st_size, most, kind)
            yield Path(self.file.name).absolute()
            return
        blocks, content = self._up_to(most, kind), b""
        while len(content) < UNPACKED_BYTES and (block := next(blocks, b"")):
            content += block
        if len(content) < UNPACKED_BYTES:
            yield content
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "unpacked")
            with writing_temporary_files(), path.open("wb") as file:
                file.writelines(chain([content], blocks))
            yield path

    def peek(self) -> bytes:
        """The first few hundred bytes, which stay to be read."""
        return _peek(self.stream).removeprefix(_BYTE_ORDER_MARK)

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from io.StringIO(block.decode(errors="replace"), newline=None)

    def _next_block(self) -> bytes:
        """A read that fails gives nothing back, so small ones show where a packed file breaks."""
        wanted, pieces, size = BLOCK_BYTES * self._block_scale, [], 0
        step = min(wanted, _STEP_BYTES) if self.is_packed else wanted
        with explained(self.name, self._how_far):
            while size < wanted and (piece := self.stream.read(step)):
                pieces.append(self._counted(piece))
                size += len(piece)
        self.is_at_end = size < wanted
        return b"".join(pieces)

    def _up_to(self, most: int, kind: str) -> Iterator[bytes]:
        size = 0
        while block := self._next_block():
            self._refuse_size(size := size + len(block), most, kind)
            yield block

    def _refuse_size(self, size: int, most: int, kind: str) -> None:
        if size > most:
            raise InputError(
                f"{self.name} is larger than {most / limits.GB:g} GB, the most for {kind}. "
                "Split it by targets and zip the parts, or save it as tab-separated text."
            )

    def _counted(self, text: bytes) -> bytes:
        self._lines_read += _count_line_ends(text) if self.is_packed else 0
        return text

    def _how_far(self) -> str:
        return _how_far(self.file, self._lines_read)

    def _rest_of_line(self, end: bytes) -> bytes:
        if end == b"\n":
            return self.stream.readline(limits.LINE_BYTES + 1)
        rest = bytearray()
        while len(rest) <= limits.LINE_BYTES and (byte := self.stream.read(1)):
            rest += byte
            if byte == end:
                break
        return bytes(rest)


def count_lines(text: bytes) -> int:
    return _count_line_ends(text) + (not text.endswith(b"\n"))


def _count_line_ends(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _how_far(file: IO[bytes], lines: int = 0) -> str:
    read = f", past line {lines:,}," if lines else ""
    return f" Reading got as far as byte {file.tell():,}{read} and stopped."


def stem(name: str) -> str:
    """`blast` for `runs/blast.tsv.gz`."""
    base = PurePosixPath(name).name
    return re.sub(_ENDINGS, "", base) or base


def checksum(path: Path) -> str:
    with explained(path.name), path.open("rb") as file:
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
        yield _as_text(next(found))
        if another := next(found, None):
            raise InputError(
                f"{path.name} should hold one file, but also holds {another.name}. "
                "Unpack it, and give the file that is meant."
            )
    finally:
        found.close()


def sources(path: Path, budget: Budget | None = None) -> Generator[Source, None, None]:
    """The file itself, or each member of a zip or tar, as a stream."""
    name, found = budget.name if budget else path.name, 0
    with explained(name), path.open("rb") as file, explained(name, lambda: _how_far(file)):
        for member, stream in _unpacked(name, file, budget or Budget(name), limits.ARCHIVE_DEPTH):
            if (found := found + 1) == _FILES_BEFORE_COUNTING and file.seekable():
                _check_tar_limits(path, Budget(name))
            yield Source(member, stream, file, member != name or not _is_unchanged(stream))
    if not found:
        raise InputError(f"{name} holds no files. Pack it again, with the files in it.")


def is_parquet(source: Source) -> bool:
    return source.peek().startswith(b"PAR1\x15")


def _as_text(source: Source) -> Source:
    if not is_parquet(source):
        return source
    with explained_parquet(source.name):
        text = pl.read_parquet(source.whole(limits.PARQUET_BYTES, "Parquet")).write_csv(
            separator="\t"
        )
    return Source(source.name, io.BytesIO(text.encode()), source.file)


def _unpacked(
    name: str, file: IO[bytes], budget: Budget, depth: int
) -> Iterator[tuple[str, IO[bytes]]]:
    stream = _decompressed(file)
    if not _is_archive(head := _peek(stream)):
        yield name, stream
        return
    is_zip = head.startswith(b"PK")
    if not depth or (is_zip and not _Nameless(file).seekable()):
        raise InputError(f"{name} is an archive inside another archive. Pack the files once.")
    for member, content in (
        _zip_members(name, stream, budget) if is_zip else _tar_members(stream, budget)
    ):
        if not is_litter(member):
            yield from _unpacked(f"{name}/{PurePosixPath(member)}", content, budget, depth - 1)


def _zip_members(name: str, stream: IO[bytes], budget: Budget) -> Iterator[tuple[str, IO[bytes]]]:
    archive = zipfile.ZipFile(stream)
    if "[Content_Types].xml" in archive.namelist():
        if name.lower().endswith(".docx") and name != budget.name:
            return
        raise InputError(f"{name} is an Office document. Save it as tab-separated text.")
    members = archive.infolist()
    budget.spend(members=len(members))
    budget.check_declared(size=sum(member.file_size for member in members))
    for member in members:
        if member.flag_bits & 1:
            raise InputError(f"{name} is protected by a password. Pack it without one.")
        if not member.is_dir():
            yield member.filename, archive.open(member)


class _TarMember(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_TarMember":
        member = super().frombuf(buf, encoding, errors)
        if not member.isfile() and member.size > limits.LINE_BYTES:  # tarfile would load it whole
            raise tarfile.ReadError("a header is too long")
        return member


def _tar_members(stream: IO[bytes], budget: Budget) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_TarMember) as archive:
        for member in archive:
            budget.spend(members=1, size=member.size * is_litter(member.name))
            budget.check_declared(size=member.size)
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
    stream.read(BLOCK_BYTES)  # reaches the checksum of a compressed archive


def _check_tar_limits(path: Path, budget: Budget) -> None:
    """A tar has no index. Skimming it takes far less than reading up to a limit would."""
    with path.open("rb") as file, suppress(*_DAMAGE):  # reading will say where the damage is
        if _is_tar(_peek(stream := _decompressed(file))):
            with tarfile.open(fileobj=stream, mode="r|", tarinfo=_TarMember) as archive:
                for member in archive:
                    budget.spend(members=1, size=member.size)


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


def _is_unchanged(stream: IO[bytes]) -> bool:
    """xopen gives back the stream that it got, unless that is compressed."""
    return isinstance(stream, io.BufferedReader) and isinstance(stream.raw, _Nameless)


def _peek(stream: IO[bytes]) -> bytes:
    return cast(io.BufferedReader, stream).peek(512)


def _is_archive(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def _refuse_long_line(name: str, block: bytes, end: bytes) -> None:
    start = 0
    while len(block) - start > limits.LINE_BYTES:
        start = block.rfind(end, start, start + limits.LINE_BYTES + 1) + 1
        if not start:
            raise InputError(
                f"{name} has a line of more than {limits.LINE_BYTES:,} bytes. "
                "Save it as a table, with each row on a line of its own."
            )


@contextmanager
def explained(name: str, how_far: Callable[[], str] = str) -> Iterator[None]:
    """Turn the failures of opening and decompressing into messages."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {error.filename or name}: {error.strerror}.") from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise  # the disk's fault, not the file's
        raise InputError(
            f"{name} is cut off or damaged ({error}).{how_far()} Download it or pack it again."
        ) from None


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Say which disk is full. It stays an OSError, since the file is not at fault."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        advice = "A large file needs room here while it is read. Free some, or set TMPDIR"
        raise OSError(error.errno, f"{error.strerror}. {advice}", tempfile.gettempdir()) from None


@contextmanager
def explained_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(
            f"{name} is not readable Parquet ({error}). Write it again, or save it as text."
        ) from None
