"""Talk to a site's API for `cafa submit`."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.challenge.obo import cache_folder
from assessment.formats.challenge.tables import AcceptedFile
from assessment.formats.text.sources import checksum
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import Protocol

LARGEST_PIECE, SMALLEST_PIECE = 8 << 20, 8 << 10
_TO_VALIDATE = ("ontology", "screen_term", "target_list", "ids", "targets")


class _OutOfStepError(InputError):
    pass


class _TooLargeError(InputError):
    pass


def site_and_slug(address: str) -> tuple[str, str]:
    if not (found := re.match(r"(https?://.+?)(?:/api/v1)?/challenges/([-\w]+)", address)):
        raise InputError("Give the challenge's address, such as https://host/challenges/cafa7/.")
    return found[1], found[2]


class Client:
    def __init__(self, address: str, token: str) -> None:
        self._site, slug = site_and_slug(address)
        if not re.fullmatch(r"[-\w]+", token.strip(), re.ASCII):
            raise InputError(
                "That is not an API token. Copy it from your account's page, without quotes."
            )
        self._url = f"{self._site}/api/v1/challenges/{slug}/"
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {token.strip()}"
        # Every request here is safe to repeat.
        retry = Retry(
            8, backoff_factor=0.5, allowed_methods=None, status_forcelist=(429, 502, 503, 504)
        )
        self._session.mount(self._site, HTTPAdapter(max_retries=retry))

    def challenge_files(self) -> ChallengeFiles:
        """What the server checks a file against. Downloads are kept, by their checksums."""
        challenge = self._ask("GET", self._url).json()
        offered = {file["role"]: file for file in challenge["downloads"]}
        if "target_list" in offered:
            offered.pop("targets", None)
        paths: dict[str, Path] = {}
        for role in offered.keys() & _TO_VALIDATE:
            path = cache_folder() / "downloads" / re.sub(r"\W", "", offered[role]["sha256"])
            if not path.exists() or checksum(path) != path.name:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self._ask("GET", offered[role]["url"]).content)
            paths[role] = AcceptedFile(path)
        return ChallengeFiles(paths, Protocol().changed(challenge["protocol"]))

    def announce(self, path: Path, method: str, columns: str) -> dict[str, Any]:
        """Fails at once if the team may not upload."""
        facts = {"file_name": path.name, "size": path.stat().st_size, "fingerprint": checksum(path)}
        facts |= {"method": method, "columns": columns}
        return dict(self._ask("POST", f"{self._url}uploads/", json=facts).json())

    def discard_if_empty(self, upload: dict[str, Any]) -> None:
        """Or it would hold room of the team's for two days."""
        if not upload["offset"]:
            self._ask("DELETE", upload["url"])

    def send(
        self, path: Path, upload: dict[str, Any], show: Callable[[int], None]
    ) -> dict[str, Any]:
        """Gives the receipt. A proxy that refuses a piece gets smaller ones."""
        piece_bytes = LARGEST_PIECE
        with path.open("rb") as file:
            while True:
                try:
                    show(file.seek(upload["offset"]))
                    if not (piece := file.read(piece_bytes)) and upload["offset"] < upload["size"]:
                        raise InputError(f"{path.name} changed while it was being sent.")
                    if upload["offset"] == upload["size"]:
                        return dict(self._ask("POST", f"{upload['url']}finish/").json())
                    headers = {"Upload-Offset": str(upload["offset"])}
                    upload = self._ask("PATCH", upload["url"], data=piece, headers=headers).json()
                except _TooLargeError:
                    if (piece_bytes := piece_bytes // 2) < SMALLEST_PIECE:
                        raise
                except _OutOfStepError:
                    time.sleep(1)
                    upload = self._ask("GET", upload["url"]).json()

    def follow(self, receipt: dict[str, Any]) -> list[dict[str, Any]]:
        """Wait for the outcome of each model that the upload turns out to hold."""
        while True:
            own = self._ask("GET", f"{self._url}submissions/").json()
            models = [
                s
                for s in own
                if (s["sha256"], s["received"]) == (receipt["sha256"], receipt["received"])
            ]
            if not any(model["state"] in ("queued", "scoring") for model in models):
                return [self._ask("GET", model["url"]).json() for model in models[::-1]]
            time.sleep(0.5)

    def _ask(self, method: str, url: str, **options: Any) -> requests.Response:
        # The token goes to the site that the user named, whatever addresses its answers hold.
        url = self._site + re.sub(r"^.*?(?=/api/v1/|/challenges/)", "", url)
        try:
            response = self._session.request(method, url, timeout=(10, 300), **options)
            if response.ok:
                return response
            if response.status_code == 413:
                raise _TooLargeError(
                    "A proxy refuses even small uploads. Tell the site's operator."
                )
            cause = response.json()
        except requests.RequestException as error:
            raise InputError(
                f"{self._site} does not answer as it should ({type(error).__name__}). "
                "Repeat the command, and an upload goes on where it stopped."
            ) from None
        kind = _OutOfStepError if response.status_code == 409 else InputError
        raise kind(str(cause.get("detail", cause)))
