import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import click
from rich import progress
from rich.console import Console

from assessment.atomic import replacing
from assessment.releases import catalogue
from assessment.releases.fetching import fetch
from assessment.releases.finding import Finder
from assessment.releases.web import Show, Web, discard
from assessment.scoring.errors import InputError
from cafa_site.cli.client import site_and_slug
from cafa_site.cli.output import print_json
from cafa_site.cli.site import open_site


@click.command("fetch")
@click.argument("what", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder.  [default: this one, or for a challenge a new one with its name]",
)
@click.option("--site", is_flag=True, help="Into the site's import folder, for the build wizard.")
@click.option(
    "--date",
    "day",
    type=click.DateTime(["%Y-%m-%d", "%Y%m%d"]),
    metavar="DATE",
    help="The last releases up to this day.  [default: the current ones]",
)
@click.option(
    "--species",
    multiple=True,
    help=f"Whose annotations, from: {', '.join(catalogue.ANNOTATION_SETS)}.  [default: uniprot]",
)
@click.option("--json", "as_json", is_flag=True, help="Print where each file came from.")
def command(
    what: tuple[str, ...],
    out: Path | None,
    site: bool,
    day: datetime | None,
    species: tuple[str, ...],
    as_json: bool,
) -> None:
    """Download public releases, or a challenge's folder. Repeated, it goes on where it stopped.

    \b
      cafa fetch CHALLENGE_URL
      cafa fetch ontology annotations sequences taxonomy     (some of them, or: all)
    """
    if "://" in what[0]:
        if len(what) > 1 or site or day or species:
            raise InputError("A challenge's address goes with no other argument but --out.")
        folder = _fetch_challenge(what[0], out)
        print_json({"folder": str(folder)}) if as_json else click.echo(folder)
        return
    kinds = list(catalogue.KINDS if "all" in what else dict.fromkeys(what))
    if unknown := set(what) - {*catalogue.KINDS, "all"}:
        raise InputError(
            f"“{min(unknown)}” cannot be fetched. Give a challenge's whole address, all, or some "
            f"of: {', '.join(catalogue.KINDS)}."
        )
    if site and out:
        raise InputError("Give either --out or --site.")
    if species and "annotations" not in kinds:
        raise InputError("--species chooses annotations, so fetch those too.")
    named = [name for given in species for name in re.split(r"[,+]", given)]
    sets, web = catalogue.checked_sets(named or [catalogue.ALL_OF_UNIPROT]), Web()
    finder, records = Finder(web, day and day.date()), []
    if site:
        open_site()
        from assessment.usecases.builds import fetches
    for release in [finder.find(kind, sets) for kind in kinds]:
        with _display() as show:
            if site:
                records.append(fetches.record_of(place := fetches.fetch(web, release, show)))
            else:
                records.append(fetch(web, release, out or Path(), show))
                place = str((out or Path()) / release.name)
        if not as_json:
            click.echo(place)
    if as_json:
        print_json(records)


def _fetch_challenge(address: str, out: Path | None) -> Path:
    site, slug = site_and_slug(address)
    if (folder := out or Path(slug)).exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder with --out.")
    part, url = (
        folder.resolve().with_name(f".{slug}.zip.part"),
        f"{site}/challenges/{slug}/folder.zip",
    )
    if not (web := Web()).exists(url):
        raise InputError(f"{site} has no challenge “{slug}”, or it has not opened yet.")
    part.parent.mkdir(parents=True, exist_ok=True)
    with _display() as show:
        web.download(url, part, show)
    try:
        with zipfile.ZipFile(part) as archive, replacing(folder.resolve()) as draft:
            draft.mkdir()
            for member in archive.infolist():  # by their last names, so none can leave the folder
                name = Path(member.filename).name
                with archive.open(member) as file, (draft / name).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
    except zipfile.BadZipFile:
        discard(part)
        raise InputError(f"{url} arrived damaged. Repeat the command.") from None
    discard(part)
    return folder


@contextmanager
def _display() -> Iterator[Show]:
    name, console = progress.TextColumn("{task.description}", markup=False), Console(stderr=True)
    columns = (progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn())
    quiet = not console.is_terminal
    with progress.Progress(name, *columns, console=console, transient=True, disable=quiet) as bars:
        bar = bars.add_task("", total=None)
        yield lambda file, done, size: bars.update(
            bar, description=file, completed=done, total=size or None
        )
