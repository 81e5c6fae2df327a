"""Bring a database up to this release, and keep away from one of a later release."""

from django.core.management import call_command
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader

from assessment.scoring.errors import InputError

_OWN_APPS = ("assessment", "predictors")
_MIGRATION_LOCK = 0xCAFA


def migrate(connection: BaseDatabaseWrapper) -> None:
    """Web servers that start together take turns."""
    try:
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        call_command("migrate", database=connection.alias, verbosity=0)
        call_command("createcachetable", database=connection.alias, verbosity=0)
    finally:
        connection.close()  # and with it, the lock


def refuse_newer(connection: BaseDatabaseWrapper, what: str) -> None:
    loader = MigrationLoader(connection)
    unknown = set(loader.applied_migrations or ()) - set(loader.disk_migrations or ())
    if any(app in _OWN_APPS for app, _ in unknown):
        raise InputError(f"{what} is from a later release of the platform. Upgrade this one.")
