import os

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from assessment.models import Challenge
from assessment.storage.serving import attachment, download
from assessment.usecases import access
from assessment.usecases.challenges import downloads


def file(request: HttpRequest, slug: str, role: str) -> StreamingHttpResponse:
    if data := access.downloads(request.user, get_object_or_404(Challenge, slug=slug)).get(role):
        return attachment(request, data.file, data.name, data.size)
    raise Http404


def folder(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    if not (path := downloads.participants_folder(challenge, request.user)):
        raise Http404

    def read(start: int, size: int) -> bytes:
        os.utime(path)  # a copy that is in use is not cleared away
        with path.open("rb") as archive:
            archive.seek(start)
            return archive.read(size)

    response = download(request, read, path.name, path.stat().st_size, version=path.parent.name)
    response["Content-Type"] = "application/zip"
    return response


def bundle(request: HttpRequest, slug: str, number: int) -> StreamingHttpResponse:
    visible = access.benchmarks(request.user)
    benchmark = get_object_or_404(visible, challenge__slug=slug, number=number)
    archive = downloads.bundle(benchmark, request.user)
    headers = {
        "Content-Disposition": content_disposition_header(True, f"{slug}-benchmark-{number}.zip"),
    }
    return StreamingHttpResponse(archive, content_type="application/zip", headers=headers)
