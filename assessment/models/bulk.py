"""Insert many rows, several times as fast as `bulk_create`, which makes an object of each."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from django.db import connections, models

_VALUES_PER_STATEMENT = 30_000  # SQLite allows 32,766
_CONVERTED = (models.DateField, models.DurationField, models.JSONField, models.UUIDField)


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    using: str = "default",
) -> None:
    """Values go in as they are: no default, time of creation or signal is applied."""
    connection, quote = connections[using], connections[using].ops.quote_name
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    columns = ", ".join(quote(field.column) for field in fields)
    start = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES "
    one_row, width, remaining = f"({', '.join(['%s'] * len(fields))})", len(fields), iter(rows)
    with connection.cursor() as cursor:
        while batch := list(islice(remaining, _VALUES_PER_STATEMENT // width)):
            values = [value for row in batch for value in row]
            for place, field in enumerate(fields):
                if isinstance(getattr(field, "target_field", field), _CONVERTED):
                    column = values[place::width]
                    values[place::width] = [field.get_db_prep_save(v, connection) for v in column]
            cursor.execute(start + ", ".join([one_row] * len(batch)), values)
