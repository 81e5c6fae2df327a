"""Copy every record between the site's database and a backup's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from assessment.models.bulk import insert_rows

ALIAS = "backup"
# They belong to running processes, open browsers and unfinished uploads, or are a cache.
_LEFT_OUT = (
    *("sessions.session", "assessment.worker", "assessment.upload", "assessment.uploadpiece"),
    "assessment.resamples",
)


@contextmanager
def sqlite_file(path: Path) -> Iterator[BaseDatabaseWrapper]:
    described = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings[ALIAS] = connections.configure_settings(described)["default"]
    try:
        yield connections[ALIAS]
    finally:
        connections[ALIAS].close()
        del connections[ALIAS], connections.settings[ALIAS]


def applied_migrations(database: BaseDatabaseWrapper) -> tuple[list[tuple[str, str]], Apps]:
    """Its migrations, and the models as they leave them, which may be an earlier release's."""
    loader = MigrationLoader(database)
    names = [name for name in loader.applied_migrations or () if name in loader.graph.nodes]
    return names, loader.project_state(names).apps


def backed_up_models(apps: Apps) -> list[type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return [m for m in every if not m._meta.proxy and m._meta.label_lower not in _LEFT_OUT]


def copy(models: Sequence[type[Model]], source: str, target: str) -> None:
    """Call this inside a transaction, at whose end the references are checked."""
    for model in models:
        names = [field.attname for field in model._meta.fields]
        rows = model._base_manager.using(source).order_by("pk").values_list(*names)
        insert_rows(model, names, rows.iterator(5000), target)
