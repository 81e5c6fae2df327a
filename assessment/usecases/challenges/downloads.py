"""Challenge folders as zip files."""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File
from django.utils.text import slugify
from zipstream import ZipStream

from assessment.models import Benchmark, Challenge, DataFile, Submission
from assessment.models.bulk import one_of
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
    top = f"{benchmark.challenge.slug}-benchmark-{benchmark.number}"
    readable = access.predictions(user).filter(benchmark=benchmark)
    listed = listing.roster_of(benchmark).listed.values()
    members = bundle_files(benchmark, listed, set(readable.values_list("submission", flat=True)))

    def content() -> Iterator[bytes]:
        archive = ZipStream()
        for name, pieces, size in members:
            archive.add(iter(pieces), f"{top}/{name}", size=size)
            yield from archive.all_files()
        yield from archive.finalize()

    return content()


def bundle_files(
    benchmark: Benchmark, listed: Iterable[listing.Listing], shared: Collection[int]
) -> Iterator[tuple[str, Iterable[bytes], int]]:
    """Each name, content and size. Read a file before asking for the next."""
    from assessment.usecases.evaluations.extracts import extract  # loads the scorer

    submissions = Submission.objects.filter(pk__in=one_of(shared)).only("parsed").in_bulk()
    files = [data for role, data in DataFile.of(benchmark).items() if role not in _NOT_FOR_SCORING]
    readme = _README.format(title=benchmark.challenge.title, number=benchmark.number)

    def text(name: str, content: str) -> tuple[str, Iterable[bytes], int]:
        return name, [content.encode()], len(content.encode())

    def members() -> Iterator[tuple[str, Iterable[bytes], int]]:
        yield from ((data.name, store().chunks(str(data.file)), data.size) for data in files)
        yield text("protocol.json", benchmark.protocol.to_json())
        notes = []
        for one in sorted(listed, key=lambda one: one.evaluation):
            name = f"{one.submission}-{slugify(one.method_name)}"
            if one.submission not in submissions:
                notes.append(f"{name}: its team does not share its predictions.\n")
                continue
            with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
                try:
                    path = extract(submissions[one.submission], benchmark, Path(scratch))
                except FileNotFoundError:
                    notes.append(f"{name}: the site has lost its file.\n")
                    continue
                if not path:
                    notes.append(f"{name}: it covers no protein.\n")
                    continue
                with File(path.open("rb")) as file:
                    yield f"predictions/{name}.parquet", file.chunks(), file.size
        yield text("README.txt", readme + "".join(["\nLeft out:\n"] * bool(notes) + notes))

    return members()
