"""Start Django, for the commands that need the database."""

import os

import click


def open_site(migrate: bool = False) -> None:
    import django
    from django.core.management import call_command
    from django.db import OperationalError, connection

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cafa_site.settings")
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise click.ClickException(f"Cannot open the database: {error}") from None
    if migrate:
        call_command("migrate", verbosity=0)
        call_command("createcachetable", verbosity=0)
