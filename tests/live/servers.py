"""Real processes on loopback."""

from contextlib import contextmanager

from benchmarks import services, sites
from benchmarks.services import eventually
from tests.conftest import require

__all__ = ["Site", "eventually", "running_services"]


class Site(sites.Site):
    def __init__(self, home, program=(), **variables):
        few = {"CAFA_WEB_PROCESSES": "1", "CAFA_CONCURRENCY": "1"}  # each takes seconds to load
        super().__init__(home, program, **few | variables)

    @contextmanager
    def running(self, *arguments, until):
        with super().running(*arguments, until=until) as running:
            yield running
        assert "Traceback" not in running.log.read_text(), running.log.read_text()


def running_services():
    require(all(services.programs().values()), "PostgreSQL, Redis and SeaweedFS")
    return services.running_services()
