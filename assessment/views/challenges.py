from django.db import connection
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from assessment.models import Challenge, DataFile, Method, SubmissionState
from assessment.models.storage import attachment
from assessment.scoring.aspects import OVERALL


def home(request: HttpRequest) -> HttpResponse:
    scored = Method.objects.filter(submissions__state=SubmissionState.SCORED).distinct()
    cards = [
        {
            "challenge": challenge,
            "targets": challenge.targets.count(),
            "species": challenge.species.count(),
            "methods": scored.filter(team__challenge=challenge).count(),
        }
        for challenge in Challenge.objects.all()
    ]
    return render(request, "home.html", {"cards": cards})


def about(request: HttpRequest, slug: str) -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    benchmark = challenge.benchmarks.latest("number")
    boards = list(benchmark.boards.exclude(aspect=OVERALL))
    columns = {(board.knowledge, board.aspect): board for board in boards}
    sizes: dict[str, dict[tuple[str, str], object]] = {}
    for board in sorted(boards, key=lambda board: board.species_order):
        row = sizes.setdefault(board.species_name, dict.fromkeys(columns))
        row[board.knowledge, board.aspect] = board
    context = {
        "challenge": challenge,
        "benchmark": benchmark,
        "downloads": DataFile.downloads(challenge).values(),
        "columns": columns.values(),
        "sizes": list(sizes.items()),
    }
    return render(request, "challenge/about.html", context)


def download(request: HttpRequest, slug: str, role: str) -> FileResponse:
    if data := DataFile.downloads(get_object_or_404(Challenge, slug=slug)).get(role):
        return attachment(data.file, data.name)
    raise Http404


def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok\n", content_type="text/plain")
