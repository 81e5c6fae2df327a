import click

from cafa_site.cli.site import open_site

QUEUES = ("scoring", "building", "training")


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
    help="Submissions scored at once. Each uses every core.",
)
def command(queues: tuple[str, ...], concurrency: int) -> None:
    """Score submissions and train baselines, for a site that runs elsewhere."""
    open_site()
    from cafa_site import supervisor

    def announce() -> bool:
        click.echo(f"Taking jobs from: {', '.join(queues)}")
        return True

    children = [supervisor.worker(q, concurrency if q == "scoring" else 1) for q in set(queues)]
    supervisor.Supervisor(children).run(announce)
