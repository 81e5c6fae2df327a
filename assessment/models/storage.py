"""Where files lie in private storage, and how they leave it."""

import uuid
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Model
from django.db.models.fields.files import FieldFile
from django.http import FileResponse


def unique_place(instance: Model, name: str) -> str:
    """A folder of its own for each file. A team never chooses `name`."""
    return f"{instance._meta.model_name}/{uuid.uuid4().hex}/{name}"


def local_path(file: FieldFile) -> Path:
    return Path(file.path)


def attachment(file: FieldFile, name: str) -> FileResponse:
    """Always a download of plain bytes, so that no browser runs what a user uploaded."""
    content_type = "application/octet-stream"
    return FileResponse(file.open(), as_attachment=True, filename=name, content_type=content_type)


def delete_files(instance: Model, **signal: Any) -> None:
    """Once a record is gone, remove its files. The models of one upload share theirs."""

    def delete_unless_shared(field: str, file: FieldFile) -> None:
        if not instance._meta.default_manager.filter(**{field: file.name}).exists():  # type: ignore[union-attr]
            file.delete(save=False)

    for field in instance._meta.fields:
        if isinstance(file := getattr(instance, field.attname), FieldFile) and file:
            transaction.on_commit(partial(delete_unless_shared, field.name, file))
