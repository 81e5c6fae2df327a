import os
import socket
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor

import click

from assessment.scoring.errors import InputError
from cafa_site.cli.site import open_site
from predictors import neural

QUEUES = ("scoring", "analysis", "building", "training")
CONTAINERS = "containers"

concurrency_option = click.option(
    "--concurrency",
    type=click.IntRange(1),
    default=lambda: min(len(os.sched_getaffinity(0)), 4),
    envvar="CAFA_CONCURRENCY",
    help="Submissions scored at once.  [default: one for each core, up to 4]",
)


def concurrency_of_queues(queues: Iterable[str], concurrency: int) -> dict[str, int]:
    """A job of any other queue keeps every core busy by itself."""
    return {queue: concurrency if queue == "scoring" else 1 for queue in queues}


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice([*QUEUES, CONTAINERS]),
    default=QUEUES,
    envvar="CAFA_QUEUES",
    help="Take jobs from this queue alone.  [default: all but containers]",
)
@concurrency_option
@click.option("--gpu", is_flag=True, help="Refuse to start, or to train, without a GPU that works.")
@click.option("--check", is_flag=True, help="Only say whether a worker runs on this machine.")
def command(queues: tuple[str, ...], concurrency: int, gpu: bool, check: bool) -> None:
    """Score submissions and train baselines, for a site that runs elsewhere."""
    open_site()
    if check:
        from assessment.models import Worker

        here = Worker.present().filter(name__startswith=f"{socket.gethostname()}:")
        if not here.filter(queue__in=[*QUEUES, CONTAINERS]).exists():
            raise click.ClickException("No worker on this machine has reported lately.")
        click.echo("A worker runs on this machine.")
        return
    if CONTAINERS in queues:
        from predictors.containers.engine import Engine

        Engine.find().require_limits()
    if gpu:
        click.echo(f"Training on: {_required_gpu()}")
    from cafa_site.server import supervisor

    def announce() -> bool:
        click.echo(f"Taking jobs from: {', '.join(queues)}")
        return True

    supervisor.Supervisor(concurrency_of_queues(queues, concurrency)).run(announce)


def _required_gpu() -> str:
    if advice := neural.missing():
        raise InputError(advice)
    neural.require_gpu()
    # In a process of its own, or this one would hold a share of the GPU's memory for good.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_describe_hardware).result()


def _describe_hardware() -> str:
    from predictors.neural.hardware import Hardware

    return Hardware.best().description
