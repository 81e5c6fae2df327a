"""Ask a web server, and download large files so that a break loses nothing."""

import hashlib
import re
import time
from collections.abc import Callable
from datetime import date
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3

from assessment import __version__
from assessment.scoring.errors import InputError

Show = Callable[[str, int, int], None]  # a file's name, the bytes so far, and its size or 0

TRIES = 5  # in a row that bring no new byte
PAUSE_SECONDS = 2
_TIMEOUT = (20, 120)
_ABSENT = (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN)  # a bucket answers with the second


class Web:
    def __init__(self) -> None:
        self._session = requests.Session()
        agent = f"cafa-platform/{__version__}"
        self._session.headers.update({"User-Agent": agent, "Accept-Encoding": "identity"})
        retry = urllib3.Retry(3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))

    def text(self, url: str) -> str | None:
        response = self._ask("GET", url)
        return None if response is None else response.text

    def exists(self, url: str) -> bool:
        return self._ask("HEAD", url) is not None

    def modified(self, url: str) -> date | None:
        if (response := self._ask("HEAD", url)) is None:
            return None
        if "Last-Modified" not in response.headers:
            raise InputError(f"{url} has no date. A mirror must keep its files' times.")
        return parsedate_to_datetime(response.headers["Last-Modified"]).date()

    def download(self, url: str, path: Path, show: Show) -> None:
        """What an earlier call left at `path` is kept, if the file has not changed since."""
        path.touch()
        furthest, failures = path.stat().st_size, 0
        while True:
            try:
                return self._go_on(url, path, show)
            except requests.RequestException as error:
                size = path.stat().st_size
                furthest, failures = max(size, furthest), 1 if size > furthest else failures + 1
                if failures == TRIES:
                    raise InputError(
                        f"The download of {url} keeps breaking off ({type(error).__name__}). "
                        "Another try goes on where it stopped."
                    ) from None
                time.sleep(PAUSE_SECONDS * (failures - 1))

    def _go_on(self, url: str, path: Path, show: Show) -> None:
        stamp, start = version_file(path), path.stat().st_size
        headers = {}
        if start and stamp.exists() and (version := stamp.read_text()):
            # One byte back, so that a file that is already whole is no special case.
            headers = {"Range": f"bytes={start - 1}-", "If-Range": version}
        with self._session.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
            if response.status_code in _ABSENT:
                raise InputError(f"There is nothing to download at {url}.")
            response.raise_for_status()
            start = start - 1 if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
            size = start + int(response.headers.get("Content-Length", -start))
            with path.open("r+b") as file:
                file.truncate(file.seek(start))
                said = response.headers
                stamp.write_text(said.get("ETag") or said.get("Last-Modified") or "")
                for piece in response.iter_content(1 << 16):
                    file.write(piece)
                    show(url.rpartition("/")[2], file.tell(), size)

    def matches_published_checksum(self, url: str, path: Path) -> bool | None:
        """None if the provider publishes none beside the file."""
        if not (published := re.match(r"[0-9a-f]{32}\b", self.text(f"{url}.md5") or "")):
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "md5").hexdigest() == published[0]

    def _ask(self, method: str, url: str) -> requests.Response | None:
        try:
            response = self._session.request(method, url, timeout=_TIMEOUT)
            if response.status_code in _ABSENT:
                return None
            response.raise_for_status()
        except requests.RequestException as error:
            raise InputError(f"{url} does not answer ({type(error).__name__}).") from None
        return response


def version_file(download: Path) -> Path:
    """It says which version of a file the bytes so far belong to."""
    return download.with_name(f"{download.name}.version")


def discard(download: Path) -> None:
    for path in (download, version_file(download)):
        path.unlink(missing_ok=True)
