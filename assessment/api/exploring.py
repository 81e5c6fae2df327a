"""The tables behind the figures, and one method's or one protein's details."""

from django.core.paginator import Paginator
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer
from assessment.api.leaderboards import BOARD, BoardView
from assessment.api.submissions import ScoreSerializer
from assessment.api.tables import TableView
from assessment.figures.analyses import ANALYSES
from assessment.models import Evaluation
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import comparisons, figures, lookup, ranking, uncertainty
from assessment.usecases.leaderboards.selection import about


class RowsSerializer(Serializer):
    results = serializers.ListField(child=serializers.DictField())


class OrderedRowsSerializer(RowsSerializer):
    waiting = serializers.BooleanField(help_text="Some rows are still being worked out. Ask again.")


def _so_far(request: Request, rows: list[figures.Row], is_coming: bool) -> Response:
    if is_coming and request.accepted_renderer.format == "csv":  # which could not say so
        raise InputError("Some rows are still being worked out. Try again in a moment.")
    return Response({"results": rows, "waiting": is_coming})


class Keywords(BoardView):
    @extend_schema(parameters=BOARD, responses=RowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each `keyword`, with the number of ranked `methods` and of the `top_ten` that name it."""
        counts = figures.keywords(ranking.ranked_entries(self.selected(slug)))
        names = ("keyword", "methods", "top_ten")
        return Response({"results": [dict(zip(names, row, strict=True)) for row in counts]})


class Bins(BoardView):
    @extend_schema(
        parameters=[*BOARD, OpenApiParameter("analysis", enum=list(ANALYSES), many=True)],
        responses=OrderedRowsSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each method's `fmax` per `bin` of an `analysis` (default identity, frequency, unseen)."""
        wanted = request.GET.getlist("analysis") or ("identity", "frequency", "unseen")
        if not ANALYSES.keys() >= set(wanted):
            raise InputError(f"Choose each analysis from {', '.join(ANALYSES)}.")
        selection = self.selected(slug).for_analyses
        self.about = selection.about | {"metric": "fmax"}
        entries = comparisons.narrowed(selection, ranking.ranked_entries(selection))
        is_coming = figures.ask_for_bins(selection, entries, waits=True)
        rows = [row for row in figures.bins(selection, entries) if row["analysis"] in wanted]
        return _so_far(request, rows, is_coming)


class Grid(BoardView):
    @extend_schema(parameters=BOARD, responses=OrderedRowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Every pair among the twelve best: the margin of `first` over `second`."""
        selection = self.selected(slug)
        grid = comparisons.grid(selection, ranking.ranked_entries(selection), waits=True)
        rows = [
            {"first": first.listing.label, "second": second.listing.label} | vars(outcome)
            for first, cells in grid.rows
            for second, outcome in cells
            if outcome
        ]
        return _so_far(request, rows, grid.is_coming)


class EvaluationView(TableView):
    permission_classes = [permissions.AllowAny]

    def visible(self, pk: int) -> Evaluation:
        found = get_object_or_404(access.evaluations(self.request.user), pk=pk)
        self.about = about(found.benchmark, {"submission": found.submission_id})
        return found


class Scores(EvaluationView):
    @extend_schema(responses=ScoreSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """One method's scores over all species."""
        scores = list((evaluation := self.visible(pk)).scores_over_all_species)
        uncertainty.ask_for_method(evaluation, scores)
        return Response(ScoreSerializer(scores, many=True).data)


class Extremes(EvaluationView):
    @extend_schema(responses=OrderedRowsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """One method's best and worst terms, by AUROC, and proteins, by F1."""
        is_coming = figures.ask_for_extremes(evaluation := self.visible(pk), waits=True)
        rows = [
            {"aspect": analysis.board.aspect, "knowledge": analysis.board.knowledge} | row
            for analysis in evaluation.analyses.select_related("board")
            for row in analysis.extremes
        ]
        return _so_far(request, rows, is_coming)


class Protein(EvaluationView):
    @extend_schema(
        parameters=[
            OpenApiParameter("target", required=True),
            BOARD[0],
            OpenApiParameter("tau", float),
        ],
        responses=RowsSerializer,
    )
    def get(self, request: Request, pk: int) -> Response:
        """A protein's true terms and, if the team shares them, the method's predictions."""
        found = lookup.graph(request.user, self.visible(pk), request.GET)
        self.about = {**self.about, **{name: found[name] for name in ("target", "aspect")}}
        return Response(found)


class Predictions(BoardView):
    @extend_schema(
        parameters=[
            OpenApiParameter("target", required=True, description="Or an accession or a sequence."),
            OpenApiParameter("page", int, description="Of ten methods."),
            *(one for one in BOARD if one.name in ("aspect", "benchmark")),
        ],
        responses=RowsSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """One protein's truth, and the scores of the `count` methods that share them."""
        found, selection = lookup.protein(self.selected(slug), request.user, request.GET.dict())
        self.about = about(selection.benchmark, {"target": found.target, "aspect": found.aspect})
        sharing = lookup.sharing(request.user, selection, ranking.ranked_entries(selection))
        page = Paginator(sharing, lookup.METHODS_AT_ONCE).get_page(request.GET.get("page"))
        methods, terms = lookup.side_by_side(found, list(page))
        rows = [
            {name: term[name] for name in ("term", "name", "is_true")}
            | {"method": method.get("method"), "score": cell and cell["score"]}
            for term in terms
            for method, cell in zip(methods or [{}], term["cells"] or [None], strict=True)
        ]
        paging = {"count": len(sharing), "page": page.number}
        return Response(found.facts | paging | {"methods": methods, "results": rows})


class Term(BoardView):
    @extend_schema(
        parameters=[
            OpenApiParameter("term", required=True, description="An ID or a name."),
            *(one for one in BOARD if one.name in ("knowledge", "benchmark")),
        ],
        responses=OrderedRowsSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """A term's `proteins`, and each method's `auroc` and `average_precision` for it."""
        found = lookup.term(self.selected(slug), request.user, request.GET.get("term", ""))
        entries = ranking.ranked_entries(selection := found.selection)
        self.about = about(selection.benchmark, selection.board.key | {"term": found.id})
        is_coming = figures.ask_for_bins(selection, entries, waits=True)
        response = _so_far(request, lookup.term_scores(found, entries), is_coming)
        response.data |= {"term": found.id, "name": found.name, "proteins": found.proteins}
        return response
