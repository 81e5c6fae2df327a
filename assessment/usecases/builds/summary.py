"""What a build will do, in words, before it starts."""

from datetime import UTC, datetime

from assessment.builder.recipe import INPUTS
from assessment.models import Build
from assessment.scoring.protocol import Protocol

_TARGETS_FROM = {
    "id_map": "Those of the ID map.",
    "sequences": "Every protein that has a sequence.",
    "t0": "The proteins that are annotated at t0, so none can be No Knowledge.",
}


def summary_of(build: Build) -> list[tuple[str, str]]:
    options, files = build.options, {file.role: file for file in build.files.all()}
    protocol = Protocol().changed(options["protocol"])
    lines = [("Scoring", protocol.summary), ("Groups", ", ".join(protocol.groups))]
    if not build.is_benchmark:
        end = "deadline" in options and datetime.fromisoformat(options["deadline"]).astimezone(UTC)
        deadline = f"{end:%Y-%m-%d %H:%M} UTC" if end else "None yet."
        lines = [("Address", f"/challenges/{options['slug']}/"), ("Deadline", deadline), *lines]
        if "targets" not in files:
            lines.append(("Targets", next(_TARGETS_FROM[r] for r in _TARGETS_FROM if r in files)))
    for role in filter(files.__contains__, INPUTS):
        cut = options.get(f"{role}_date")
        lines.append((INPUTS[role][0], f"{files[role]}{f', up to {cut}' if cut else ''}"))
    for role in ("t0", "t1"):
        if role not in files and (cut := options.get(f"{role}_date")):
            lines.append((INPUTS[role][0], f"The other release, up to {cut}."))
    return lines
