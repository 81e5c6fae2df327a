import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from assessment.atomic import replacing
from assessment.builder.build import Builder
from assessment.builder.preview import Preview, annotations_per_species
from assessment.builder.recipe import INPUTS, Recipe
from assessment.builder.sieve import Step
from assessment.formats.text.column_choice import RELEASE_ROLES, parse_columns
from assessment.releases.records import record_of
from assessment.scoring.errors import InputError, counted
from assessment.scoring.protocol import named_protocol
from assessment.scoring.terms.aspects import aspect_label
from cafa_site.cli.options import (
    FILE,
    changed_protocol,
    columns_option,
    input_options,
    protocol_options,
)
from cafa_site.cli.output import print_json, print_table

_DAY = click.DateTime(["%Y-%m-%d", "%Y%m%d"])


@click.command("build")
@click.argument("ontology", type=FILE)
@click.argument("t0", type=FILE)
@click.argument("t1", type=FILE, required=False)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The new folder. Without it, only the preview is printed.",
)
@click.option("--t0", "t0_date", type=_DAY, metavar="DATE", help="t0 is the rows up to this day.")
@click.option("--t1", "t1_date", type=_DAY, metavar="DATE", help="t1 is the rows up to this day.")
@input_options(
    "targets", "sequences", "id_map", "taxa", "taxdump", "network", "aliases", "ia", "terms"
)
@columns_option
@protocol_options
@click.option("--term", help="Also count this term's annotations per species.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole preview as JSON.")
def command(
    out: Path | None, t0_date: datetime | None, t1_date: datetime | None, **options: Any
) -> None:
    """Build a challenge folder from annotation releases.

    \b
      cafa build ONTOLOGY T0 T1 --out FOLDER
      cafa build ONTOLOGY GAF --t0 DATE [--t1 DATE] --out FOLDER
      cafa build ONTOLOGY T0 --out FOLDER     (no truth yet: for participants)
    """
    if out and out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Name a new folder.")
    paths = {role: options[role] for role in INPUTS if options[role]}
    if t0_date:
        paths.setdefault("t1", paths["t0"])
    elif t1_date and "t1" not in paths:
        raise InputError("To split one release, give --t0 as well as --t1.")
    protocol = changed_protocol(named_protocol(options["protocol"] or "cafa3"), options["settings"])
    sources = {role: record for role, path in paths.items() if (record := record_of(path))}
    days = (t0_date and t0_date.date(), t1_date and t1_date.date())
    recipe = Recipe(paths, protocol, *days, sources=sources)
    choice = parse_columns(options["columns"], RELEASE_ROLES)
    with (
        replacing(out.resolve()) if out else tempfile.TemporaryDirectory() as draft,
        Console(stderr=True).status("") as status,
    ):
        (folder := Path(draft)).mkdir(exist_ok=True)
        builder = Builder(
            recipe, lambda stage, done: status.update(Text(f"{done:.0%} {stage}")), choice
        )
        preview = builder.write(folder)
        if term := options["term"]:
            preview["term"] = annotations_per_species(
                builder.annotation_rows, builder.ontology, term
            )
    if options["as_json"]:
        print_json(preview)
    else:
        _print_preview(preview)
    for caution in preview["cautions"]:
        click.echo(f"Note: {caution}", err=True)


def _print_preview(preview: Preview) -> None:
    for release in preview["releases"]:
        click.echo(f"{release['name']}: {release['file']}")
        print_table([_step(step) for step in release["steps"]], words=1)
        click.echo()
    sets = preview["sets"]
    labels = [f"{aspect_label(one['aspect'])} {one['group']}" for one in sets]
    rows = {"All species": [f"{one['proteins']:,}" for one in sets]}
    rows |= {row["name"]: [f"{size:,}" for size in row["sizes"]] for row in preview["species"]}
    rows["Median leaf depth"] = [_median(one["median_depth"]) for one in sets]
    rows["Median bits"] = [_median(one["median_information"]) for one in sets]
    heading = counted(preview["targets"], "target")
    print_table(
        [{heading: name} | dict(zip(labels, cells, strict=True)) for name, cells in rows.items()],
        words=1,
    )
    if term := preview.get("term"):
        click.echo(f"\n{term['term']} {term['name']}, with its descendants")
        print_table(
            [
                {key.replace("_", " "): str(cell or 0) for key, cell in row.items()}
                for row in term["species"]
            ]
        )


def _median(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _step(step: Step) -> dict[str, str]:
    return {
        "rule": step["rule"] + " (proteins estimated)" * step["is_estimate"],
        "rows removed": f"{step['rows_removed']:,}",
        "proteins removed": f"{step['proteins_removed']:,}",
        "rows": f"{step['rows']:,}",
        "proteins": f"{step['proteins']:,}",
    }
