from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from assessment.models import Challenge, Series
from assessment.scoring.terms.aspects import OVERALL
from assessment.usecases import access
from assessment.usecases.desk.participation import standing_methods


def home(request: HttpRequest) -> HttpResponse:
    cards = [
        {
            "challenge": challenge,
            "targets": challenge.targets.count(),
            "species": challenge.species.count(),
            "methods": standing_methods(challenge).count(),
        }
        for challenge in Challenge.objects.all()
    ]
    return render(request, "home.html", {"cards": cards, "every_series": Series.objects.all()})


def about(request: HttpRequest, slug: str) -> HttpResponse:
    challenge = get_object_or_404(Challenge, slug=slug)
    benchmarks = access.benchmarks(request.user).filter(challenge=challenge)
    number = request.GET.get("benchmark", "")
    benchmark = next((b for b in benchmarks if number in ("", str(b.number))), None)
    if number and not benchmark:
        raise Http404
    boards = list(benchmark.boards.exclude(aspect=OVERALL)) if benchmark else []
    columns = {(board.knowledge, board.aspect): board for board in boards}
    sizes: dict[str, dict[tuple[str, str], object]] = {}
    for board in sorted(boards, key=lambda board: board.species_order):
        row = sizes.setdefault(board.species_name, dict.fromkeys(columns))
        row[board.knowledge, board.aspect] = board
    current = challenge.benchmarks.filter(is_superseded=False)
    context = {
        "challenge": challenge,
        "benchmark": benchmark,
        "benchmarks": benchmarks,
        # Without a number, the page is about what an upload would meet now.
        "protocol": benchmark.protocol if benchmark and number else challenge.protocol,
        "cutoff": benchmark.cutoff if benchmark and number else challenge.cutoff,
        "is_about_one": bool(number),
        "other_cutoffs": sorted(
            {b.cutoff for b in current if b.cutoff and b.cutoff != challenge.cutoff}
        ),
        "downloads": access.downloads(request.user, challenge).values(),
        "columns": columns.values(),
        "sizes": list(sizes.items()),
    }
    return render(request, "challenge/about.html", context)
