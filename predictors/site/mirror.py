"""Keep a challenge's workspace in the site's bucket, so that any machine can resume its runs."""

import json
from pathlib import Path
from time import monotonic

from django.conf import settings
from django.core.files import File

from assessment.atomic import replacing
from assessment.storage import store
from assessment.storage.bucket import BucketStore

# The pause after a push follows its size, so large checkpoints travel less often.
SHORTEST_PAUSE, LONGEST_PAUSE = 120, 1800
BYTES_PER_SECOND = 200_000


class Mirror:
    """Where the site's storage is a disk, the workspace lies on it and nothing is copied."""

    def __init__(self, slug: str) -> None:
        stored = store("workspaces")
        self._bucket = stored if isinstance(stored, BucketStore) else None
        self._top = settings.HOME / "baselines" if self._bucket else stored.local_path("")
        self._slug, self._due_at = slug, monotonic() + SHORTEST_PAUSE
        self.folder: Path = self._top / slug
        # For each file that both sides had, when it was last changed here and there.
        self._known_path = self.folder / ".mirrored.json"
        self._known: dict[str, list[float]] = (
            json.loads(self._known_path.read_text()) if self._known_path.exists() else {}
        )

    def pull(self) -> None:
        if not self._bucket:
            return
        for name, listed in self._bucket.listing(self._slug).items():
            path = self._top / name
            if not path.exists() or self._known.get(name, [0, 0])[1] != listed.modified:
                self._bucket.download(name, path)
                self._known[name] = [path.stat().st_mtime, listed.modified]
        self._save_known()

    def push_if_due(self) -> None:
        if monotonic() >= self._due_at:
            self.push()

    def push(self) -> None:
        if not self._bucket:
            return
        paths = (path for path in self.folder.rglob("[!.]*") if path.is_file())
        here = {path.relative_to(self._top).as_posix(): path.stat().st_mtime for path in paths}
        changed = [name for name in here if self._known.get(name, [0, 0])[0] != here[name]]
        for name in changed:
            with (self._top / name).open("rb") as file:
                self._bucket.save(name, File(file))
        for name in self._known.keys() - here.keys():  # a finished run's checkpoints
            self._bucket.delete(name)
            del self._known[name]
        there = self._bucket.listing(self._slug)
        self._known |= {name: [here[name], there[name].modified] for name in changed}
        self._save_known()
        earned = sum(there[name].size for name in changed) / BYTES_PER_SECOND
        self._due_at = monotonic() + min(max(earned, SHORTEST_PAUSE), LONGEST_PAUSE)

    def _save_known(self) -> None:
        with replacing(self._known_path) as draft:
            draft.write_text(json.dumps(self._known))
