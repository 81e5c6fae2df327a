"""State that a site makes for itself in its home folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # Of processes that start together, the first link wins and all read that key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()
