"""Challenge folders as zip files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.utils.text import slugify
from zipstream import ZipStream

from assessment.models import Benchmark, Challenge, DataFile, Submission
from assessment.storage import disk_space, store
from assessment.usecases import access
from assessment.usecases.leaderboards import listing

_NOT_FOR_SCORING = ("train_sequences", "train_terms", "electronic", "network", "aliases", "example")
_README = """\
{title}, benchmark {number}

In this folder, this command gives the leaderboards' numbers:

    cafa score . predictions --all-metrics --overall --bootstrap 10000

Add --mode partial, or --species 9606, for the other boards. A file in predictions/ is named by its
submission's number and its method, and holds its rows for the benchmark's proteins.
"""


def participants_folder(challenge: Challenge, user: access.Viewer) -> Path | None:
    """The allow-listed downloads, and nothing else.

    Its bytes follow from its content alone, so a download can be resumed at any web server.
    """
    if not (files := list(access.downloads(user, challenge).values())):
        return None
    top, protocol = challenge.slug, challenge.protocol.to_json()
    content = repr([top, protocol, *((data.name, data.sha256) for data in files)])

    def pack(draft: Path) -> None:
        disk_space.require_room(sum(data.size for data in files))
        with ZipFile(draft, "w") as archive:
            for data in files:
                (member := ZipInfo(f"{top}/{data.name}")).file_size = data.size
                with archive.open(member, "w") as out:
                    out.writelines(store().chunks(str(data.file)))
            archive.writestr(ZipInfo(f"{top}/protocol.json"), protocol)

    return disk_space.copy_made_once(content, f"{top}.zip", pack)


def bundle(benchmark: Benchmark, user: access.Viewer) -> Iterator[bytes]:
    """The truth, with the predictions that their teams share, and those of the user's own team."""
    from assessment.usecases.evaluations.extracts import extract  # loads the scorer

    challenge = benchmark.challenge
    top = f"{challenge.slug}-benchmark-{benchmark.number}"
    readable = access.predictions(user).filter(benchmark=benchmark)
    shared = Submission.objects.filter(evaluations__in=readable).only("parsed").in_bulk()
    files = [data for role, data in DataFile.of(benchmark).items() if role not in _NOT_FOR_SCORING]
    listed = listing.roster_of(benchmark).listed
    readme = _README.format(title=challenge.title, number=benchmark.number)

    def content() -> Iterator[bytes]:
        archive, notes = ZipStream(), []
        for data in files:
            archive.add(store().chunks(str(data.file)), f"{top}/{data.name}", size=data.size)
        archive.add(benchmark.protocol.to_json(), f"{top}/protocol.json")
        for _, one in sorted(listed.items()):
            yield from archive.all_files()
            name = f"{one.submission}-{slugify(one.method_name)}"
            if one.submission not in shared:
                notes.append(f"{name}: its team does not share its predictions.\n")
                continue
            with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
                try:
                    path = extract(shared[one.submission], benchmark, Path(scratch))
                except FileNotFoundError:
                    notes.append(f"{name}: the site has lost its file.\n")
                    continue
                if path:
                    archive.add_path(path, f"{top}/predictions/{name}.parquet")
                    yield from archive.all_files()
                else:
                    notes.append(f"{name}: it covers no protein.\n")
        archive.add(readme + "".join(["\nLeft out:\n"] * bool(notes) + notes), f"{top}/README.txt")
        yield from archive.finalize()

    return content()
