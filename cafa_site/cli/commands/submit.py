from pathlib import Path
from typing import Any

import click
from rich import progress
from rich.console import Console

from assessment.formats.text.losses import loss_warning
from assessment.scoring.errors import InputError
from cafa_site.cli.client import Client
from cafa_site.cli.options import FILE, columns_option
from cafa_site.cli.output import board_label, print_json, print_table, warn_of_findings


@click.command("submit")
@click.argument("predictions", type=FILE)
@click.argument("challenge", metavar="CHALLENGE_URL")
@click.option("--method", default="", help="Its name on the leaderboards.  [default: the file's]")
@columns_option
@click.option(
    "--token",
    envvar="CAFA_TOKEN",
    show_envvar=True,
    prompt=True,
    hide_input=True,
    help="From your account's page.",
)
@click.option("--wait/--no-wait", default=True, help="Whether to follow the job to its end.")
@click.option("--json", "as_json", is_flag=True, help="Print the submissions as the API has them.")
def command(
    predictions: Path,
    challenge: str,
    method: str,
    columns: str,
    token: str,
    wait: bool,
    as_json: bool,
) -> None:
    """Check a prediction file, upload it for your team, and follow its job.

    If the connection breaks, repeat the command: the upload goes on where it stopped.
    """
    client = Client(challenge, token)
    upload = client.announce(predictions, method, columns)
    try:
        files = client.challenge_files()
        reports = files.reader(files.targets).check(predictions, columns)
    except InputError:
        client.discard_if_empty(upload)
        raise
    for report in reports:
        if warning := loss_warning(report.to_dict()):
            click.secho(warning, err=True, fg="red", bold=True)
        warn_of_findings(report)
    parts = (progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*parts, console=Console(stderr=True), transient=True) as display:
        bar = display.add_task("", total=upload["size"])
        receipt = client.send(predictions, upload, lambda sent: display.update(bar, completed=sent))
    click.echo(
        f"Received {receipt['received']} for the method {receipt['method']}, "
        f"SHA-256 {receipt['sha256']}\n{receipt['page']}",
        err=as_json,
    )
    submissions = client.follow(receipt) if wait else [receipt]
    if as_json:
        print_json(submissions)
    for submission in submissions:
        if submission["error"]:
            raise InputError(submission["error"])
        if not as_json:
            _print_outcome(submission)


def _print_outcome(submission: dict[str, Any]) -> None:
    if warning := submission["warning"]:
        click.secho(f"{submission['method']}: {warning}", fg="red", bold=True)
    click.echo(f"{submission['method']}: {submission['standing_note']}")
    if not (evaluation := submission.get("evaluation")):
        if submission["state"] in ("accepted", "scored"):
            click.echo("Its scores are hidden until the reveal.")
        return
    metric = evaluation["protocol"]["rank_by"]
    print_table(
        [
            {"method": submission["method"], "board": board_label(score | {"species": "all"})}
            | {
                "coverage": f"{score['coverage']:.3f}",
                metric: "-" if score["value"] is None else f"{score['value']:.4f}",
            }
            for score in evaluation["scores"]
            if (score["mode"], score["metric"]) == ("full", metric)
        ]
    )
