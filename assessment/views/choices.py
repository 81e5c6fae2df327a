"""The links from one leaderboard to its neighbours."""

from collections.abc import Mapping
from dataclasses import dataclass

from assessment.models import Board
from assessment.scoring.protocol import ALL, METRICS, MODES
from assessment.usecases.leaderboards.selection import METHODS, Selection


@dataclass(frozen=True)
class Choice:
    label: str
    query: str
    is_current: bool


def choices(selection: Selection, kept: Mapping[str, str] | None = None) -> dict[str, list[Choice]]:
    """Every link leads to a board that exists, and keeps as much of the selection as it can.

    `kept` are a page's own parameters. They go, with the chosen methods, where methods differ.
    """
    here = selection.board

    def query(board: Board | None = None, **changes: str) -> str:
        return selection.query(board, **kept or {}, **changes)

    def nearest(name: str, label: str) -> list[Choice]:
        def likeness(board: Board) -> tuple[bool, ...]:
            same = (getattr(board, part) == getattr(here, part) for part in here.key)
            return (*same, board.species == ALL)

        found = []
        for value in dict.fromkeys(getattr(board, name) for board in selection.boards):
            best = max((b for b in selection.boards if getattr(b, name) == value), key=likeness)
            found.append(Choice(getattr(best, label), query(best), best == here))
        return found

    species = [
        b for b in selection.boards if (b.aspect, b.knowledge) == (here.aspect, here.knowledge)
    ]
    species.sort(key=lambda b: b.species_order)
    alike = Board.objects.filter(benchmark__in=selection.benchmarks, **here.key)
    having = set(alike.values_list("benchmark", flat=True)) if len(selection.benchmarks) > 1 else ()
    return {
        "benchmarks": [
            Choice(
                b.label,
                selection.query(benchmark=str(b.number), submission="")
                if b.pk in having and selection.metric in b.metrics
                else f"benchmark={b.number}",
                b == selection.benchmark,
            )
            for b in selection.benchmarks
        ],
        "aspects": nearest("aspect", "aspect_label"),
        "groups": nearest("knowledge", "knowledge_name"),
        "species": [
            Choice(f"{b.species_name} ({b.proteins:,})", query(b), b == here) for b in species
        ],
        "modes": [Choice(mode.title(), query(mode=mode), mode == selection.mode) for mode in MODES],
        "methods": [
            Choice(label, selection.query(methods=name, submission=""), name == selection.methods)
            for name, label in METHODS.items()
        ],
        "metrics": [
            Choice(METRICS[name].label, query(metric=name), name == selection.metric)
            for name in selection.benchmark.metrics
        ],
    }
