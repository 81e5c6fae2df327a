"""Django's admin: every record, as a table."""

from assessment.admin import (
    accounts,
    benchmarks,
    builds,
    challenges,
    jobs,
    queue,
    submissions,
    teams,
)
