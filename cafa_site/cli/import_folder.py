from pathlib import Path

import click

from assessment.formats.folder import ChallengeFiles
from assessment.scoring.protocol import ALL
from cafa_site.cli.options import FOLDER, changed_protocol, protocol_options
from cafa_site.cli.output import warn_of_findings
from cafa_site.cli.site import open_site


@click.command("import")
@click.argument("folder", type=FOLDER)
@click.option("--slug", required=True, help="The challenge's name in addresses, such as cafa3.")
@click.option("--title", default="", help="Its name on pages.  [default: the slug]")
@protocol_options
def command(
    folder: Path, slug: str, title: str, protocol: str | None, settings: tuple[str, ...]
) -> None:
    """Make a public, revealed challenge from a challenge folder.

    Naive, and each file in predictions/, is queued for scoring.
    """
    open_site(migrate=True)
    from assessment.usecases.importing import import_challenge

    files = ChallengeFiles.in_folder(folder, protocol)
    files.protocol = changed_protocol(files.protocol, settings)
    challenge = import_challenge(files, slug, title, predictions=folder / "predictions")
    for report in files.reports:
        warn_of_findings(report)
    click.echo(f"Imported {challenge.targets.count():,} targets as {challenge.get_absolute_url()}")
    for board in challenge.benchmarks.get().boards.filter(species=ALL):
        click.echo(f"  {board}: {board.proteins:,} proteins")
    if waiting := challenge.jobs.count():
        click.echo(f"{waiting} jobs are queued for `cafa serve` or `cafa worker`.")
