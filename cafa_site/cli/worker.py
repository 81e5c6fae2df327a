import socket

import click

from cafa_site.cli.site import open_site

QUEUES = ("scoring", "analysis", "building", "training")


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice(QUEUES),
    default=QUEUES,
    envvar="CAFA_QUEUES",
    help="Take jobs from this queue alone.  [default: all]",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    envvar="CAFA_CONCURRENCY",
    help="Jobs run at once in each of scoring and analysis. Each uses every core.",
)
@click.option("--check", is_flag=True, help="Only say whether a worker runs on this machine.")
def command(queues: tuple[str, ...], concurrency: int, check: bool) -> None:
    """Score submissions and train baselines, for a site that runs elsewhere."""
    open_site()
    if check:
        from assessment.models import Worker

        if not Worker.present().filter(name__startswith=f"{socket.gethostname()}:").exists():
            raise click.ClickException("No worker on this machine has reported lately.")
        click.echo("A worker runs on this machine.")
        return
    from cafa_site import supervisor

    def announce() -> bool:
        click.echo(f"Taking jobs from: {', '.join(queues)}")
        return True

    at_once = {queue: concurrency if queue in QUEUES[:2] else 1 for queue in queues}
    supervisor.Supervisor(at_once).run(announce)
