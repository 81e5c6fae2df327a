"""The `cafa` command. Each subcommand is imported only when it is called."""

import atexit
import errno
import gc
from importlib import import_module
from typing import Any

import click

from assessment import __version__
from assessment.scoring.errors import InputError

_MODULES = {
    "serve": "serve",
    "worker": "worker",
    "import": "import_folder",
    "build": "build",
    "score": "score",
    "eval": "evaluate",
    "compare": "compare",
    "report": "report",
    "fetch": "fetch",
    "validate": "validate",
    "submit": "submit",
    "predict": "predict",
    "backup": "backup",
    "restore": "restore",
    "manage": "manage",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        # Libraries load a million objects that never become garbage. Sifting them, now and at
        # exit, would take a third of a small run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        command: click.Command = import_module(f"{__name__}.commands.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError as error:
            raise click.ClickException(f"Out of memory. {error}".strip()) from None
        except OSError as error:
            if not error.filename and error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror}.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Run a CAFA-style assessment of protein function prediction."""
