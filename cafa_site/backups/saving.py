"""Write a backup. The site may go on running."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from assessment import __version__
from assessment.releases.records import ENDING as RECORD_ENDING
from assessment.scoring.errors import InputError
from assessment.storage import CHUNK_BYTES, store
from assessment.storage.files import file_fields
from cafa_site.backups import FOLDERS, FORMAT, MANIFEST, RECORDS, Manifest, records


def save(out: IO[bytes], advance: Callable[[int, int], None]) -> Manifest:
    with (
        tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch,
        ZipFile(out, "w") as archive,
    ):
        created = timezone.now()
        with records.sqlite_file(path := Path(scratch, RECORDS)) as copy:
            apps = _copy_records(copy)
            files = sorted(set(_files(apps)))
            slugs = apps.get_model("assessment", "Challenge").objects.using(copy.alias)
            challenges = list(slugs.values_list("slug", flat=True))
        archive.write(path, RECORDS, ZIP_DEFLATED, compresslevel=1)
        lost = []
        for done, (alias, name) in enumerate(files):
            advance(done, len(files))
            # Elsewhere files may vanish: organisers clear imports, and runs replace checkpoints.
            if not _add(archive, alias, name) and alias == "default":
                lost.append(name)
        manifest: Manifest = {
            "format": FORMAT,
            "release": __version__,
            "created": created.isoformat(),
            "challenges": challenges,
            "files": len(archive.namelist()) - 1,
            "lost": lost,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _copy_records(copy: BaseDatabaseWrapper) -> Apps:
    migrations, apps = records.applied_migrations(connection)
    if not any(app == "assessment" for app, _ in migrations):
        raise InputError(
            f"There is no site in {settings.HOME}. Check CAFA_HOME and CAFA_DATABASE_URL."
        )
    with copy.schema_editor() as editor:
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.create_model(model)
    (recorder := MigrationRecorder(copy)).ensure_schema()
    with transaction.atomic(copy.alias), _snapshot():
        for migration in migrations:
            recorder.record_applied(*migration)
        records.copy(records.backed_up_models(apps), connection.alias, copy.alias)
    return apps


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read sees the same state of the database, and holds up no writer."""
    with connection.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _files(apps: Apps) -> Iterator[tuple[str, str]]:
    """The store and name of each file to save. They come from the copied records."""
    for model in records.backed_up_models(apps):
        for field in file_fields(model):
            names = model._base_manager.using(records.ALIAS).values_list(field, flat=True)
            yield from (("default", name) for name in names if name)
    inputs = apps.get_model("assessment", "BuildFile").objects.using(records.ALIAS)
    for name in filter(None, inputs.values_list("import_path", flat=True)):
        yield from (("imports", name), ("imports", name + RECORD_ENDING))
    kept = store("workspaces").listing()
    yield from (
        ("workspaces", name) for name in kept if not PurePosixPath(name).name.startswith(".")
    )


def _add(archive: ZipFile, alias: str, name: str) -> bool:
    try:
        content = store(alias).stream(name)
    except FileNotFoundError:
        return False
    with content, archive.open(f"{FOLDERS[alias]}/{name}", "w", force_zip64=True) as member:
        shutil.copyfileobj(content, member, CHUNK_BYTES)
    return True
