"""The record of where and when a fetched file came from. It lies beside the file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

ENDING = ".source.json"


class Record(TypedDict):
    name: str
    released: str  # a day
    urls: list[str]
    fetched: str  # a time in UTC
    size: int
    sha256: str


def record_path(file: Path) -> Path:
    return file.with_name(file.name + ENDING)


def as_json(records: Record | Mapping[str, Record]) -> str:
    return json.dumps(records, indent=2) + "\n"


def record_of(file: Path, beside: Path | None = None) -> Record | None:
    """None for a file that was not fetched, or that has been replaced since."""
    try:
        record: Record = json.loads((beside or record_path(file)).read_bytes())
        return record if record["size"] == file.stat().st_size else None
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
