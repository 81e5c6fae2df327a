"""Where files lie in private storage, and how they leave it."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import FileField, Model
from django.db.models.fields.files import FieldFile

from assessment.storage import store

# The files that the site writes in layouts of its own. Raise a version when its layout changes.
FORMATS = {"annotations": 1, "curves": 2, "parsed": 1}

_saved: ContextVar[list[tuple[type[Model], str]]] = ContextVar("saved")


class NewerFormatError(Exception):
    pass


class DamagedFileError(Exception):
    """A file that was checked before it was stored can no longer be read."""


def unique_place(instance: Model, name: str) -> str:
    """A folder of its own for each file. A team never chooses `name`."""
    tidy = re.sub(r"[^-\w.]", "_", name)[-60:].lstrip(".") or "file"
    place = f"{instance._meta.model_name}/{uuid.uuid4().hex}/{tidy}"
    _saved.get([]).append((type(instance), place))
    return place


def versioned(name: str) -> str:
    """`curves.npy` as `curves.v1.npy`. Files in public formats keep their names."""
    kind, _, ending = name.partition(".")
    return f"{kind}.v{FORMATS[kind]}.{ending}" if kind in FORMATS else name


def readable(name: str) -> str:
    """Refuse what a later release wrote, as one may while machines are being upgraded."""
    marked = re.search(r"/(\w+)\.v(\d+)\.\w+$", name)
    if marked and marked[1] in FORMATS and int(marked[2]) > FORMATS[marked[1]]:
        raise NewerFormatError(f"{name} needs a later release of the platform.")
    return name


def local_path(file: FieldFile) -> Path:
    path = store().local_path(readable(str(file)))
    path.stat()  # a lost file is the server's fault, and a reader would blame the user
    return path


def file_fields(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, FileField)]


@contextmanager
def removing_files_on_error() -> Iterator[None]:
    """If the block fails, remove the files that it saved and that no record names."""
    saved: list[tuple[type[Model], str]] = []
    token = _saved.set(saved)
    try:
        yield
    except Exception:
        for model, name in saved:
            with suppress(Exception):  # in doubt a file stays, and the first error is the news
                _delete_unless_recorded(model, name)
        raise
    finally:
        _saved.reset(token)
        _saved.get([]).extend(saved)


def delete_files(instance: Model, **signal: Any) -> None:
    """Once a record is gone, remove its files. The models of one upload share theirs."""
    for field in file_fields(model := type(instance)):
        if file := getattr(instance, field):
            delete = update_wrapper(
                partial(_delete_unless_recorded, model, file.name), delete_files
            )
            transaction.on_commit(delete, robust=True)  # a stray file is no reason to fail


def _delete_unless_recorded(model: type[Model], name: str) -> None:
    records = model._default_manager
    if not any(records.filter(**{field: name}).exists() for field in file_fields(model)):
        store().delete(name)
