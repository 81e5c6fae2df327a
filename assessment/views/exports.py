"""All of a benchmark's results to take away: its table, its report and its archive."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from assessment.figures.chart import file_stem
from assessment.models import Benchmark, Export
from assessment.scoring.errors import InputError
from assessment.storage.serving import attachment
from assessment.usecases import access
from assessment.usecases.exports import orders
from assessment.usecases.leaderboards import whole_table


def page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    benchmark = _visible(request, slug, number)
    if (kind := request.POST.get("kind", "")) in Export.KINDS:
        try:
            orders.order(benchmark, kind)
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    states = [orders.state_of(benchmark, kind) for kind in Export.KINDS]
    context = {"challenge": benchmark.challenge, "benchmark": benchmark, "states": states}
    is_coming = any(one.state == "coming" for one in states)
    return render(request, "challenge/exports.html", context | {"is_coming": is_coming})


def file(request: HttpRequest, slug: str, number: int, kind: str) -> StreamingHttpResponse:
    benchmark = _visible(request, slug, number)
    if kind in Export.KINDS and (found := orders.state_of(benchmark, kind)).export:
        return attachment(request, found.export.file, found.name, found.export.size)
    raise Http404


def boards(request: HttpRequest, slug: str, number: int) -> StreamingHttpResponse:
    benchmark = _visible(request, slug, number)
    name = file_stem(slug, "benchmark", number, benchmark.protocol.label, "all boards")
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
    pieces = whole_table.csv_pieces(benchmark)
    return StreamingHttpResponse(pieces, "text/csv; charset=utf-8", headers=headers)


def _visible(request: HttpRequest, slug: str, number: int) -> Benchmark:
    return get_object_or_404(access.benchmarks(request.user), challenge__slug=slug, number=number)
