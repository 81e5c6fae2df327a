"""Write and read thousands of rows, without the work that Django spends on each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connections, models
from django.db.models.expressions import RawSQL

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


def one_of(numbers: Iterable[int]) -> RawSQL:
    """For an `__in` lookup."""
    return RawSQL(",".join(f"{number:d}" for number in numbers) or "NULL", [])


class RawRows:
    """The rows of a `values_list`, which can be compared before their values are converted."""

    def __init__(self, rows: models.QuerySet[Any, Any]) -> None:
        self._compiler = rows.query.get_compiler(rows.db)
        self._raw = tuple(chain.from_iterable(self._compiler.execute_sql() or ()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RawRows) and self._raw == other._raw

    def __hash__(self) -> int:
        return len(self._raw)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        yield from self._compiler.results_iter([self._raw])
