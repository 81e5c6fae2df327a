"""Download a release into a folder, check it, and record where it came from."""

import fcntl
import gzip
import io
import shutil
import tarfile
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path

from assessment.atomic import replacing
from assessment.formats.text.sources import checksum
from assessment.releases.finding import Release
from assessment.releases.records import Record, as_json, record_of, record_path
from assessment.releases.web import Show, Web, discard
from assessment.scoring.errors import InputError


def fetch(web: Web, release: Release, folder: Path, show: Show) -> Record:
    """The file appears only once it is whole. One that is already there is not fetched again."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / release.name
    parts = [folder / f".{release.name}.{number}.part" for number in range(len(release.urls))]
    with parts[0].open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two fetches of one release would write into each other
        if not (record := record_of(path)):
            for url, part in zip(release.urls, parts, strict=True):
                web.download(url, part, show)
                _check(web, url, part)
            record = _finish(release, parts, path)
        for part in parts:
            discard(part)
    return record


def _check(web: Web, url: str, part: Path) -> None:
    """By the provider's checksum or, without one, by the one inside a compressed file."""
    if (is_whole := web.matches_published_checksum(url, part)) is None:
        is_whole = _unpacks(part, url) and part.stat().st_size > 0
    if not is_whole:
        discard(part)
        raise InputError(f"{url} is cut short or damaged: its checksum does not hold.")


def _unpacks(part: Path, url: str) -> bool:
    try:
        if url.endswith(".zip"):
            with zipfile.ZipFile(part) as archive:
                return archive.testzip() is None
        if url.endswith(".gz"):
            with gzip.open(part) as file:
                file.seek(0, io.SEEK_END)
    except (gzip.BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile):
        return False
    return True


def _finish(release: Release, parts: list[Path], path: Path) -> Record:
    with replacing(path, durable=True) as draft:
        if release.member:
            _extract(parts[0], release, draft)
        elif len(parts) == 1:
            parts[0].rename(draft)
        else:
            with draft.open("wb") as joined:  # gzip files in a row are one gzip file
                for part in parts:
                    with part.open("rb") as file:
                        shutil.copyfileobj(file, joined)
    record = Record(
        name=release.name,
        released=str(release.day),
        urls=list(release.urls),
        fetched=datetime.now(UTC).isoformat(timespec="seconds"),
        size=path.stat().st_size,
        sha256=checksum(path),
    )
    with replacing(record_path(path)) as draft:
        draft.write_text(as_json(record))
    return record


def _extract(archive: Path, release: Release, to: Path) -> None:
    with tarfile.open(archive, "r|gz") as members:
        for member in members:
            if Path(member.name).name == release.member and (file := members.extractfile(member)):
                with to.open("wb") as out:
                    return shutil.copyfileobj(file, out)
    raise InputError(f"{release.urls[0]} does not hold {release.member}.")
