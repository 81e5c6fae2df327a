from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer
from assessment.api.tables import TableView
from assessment.figures.boards import TOP
from assessment.models import Challenge
from assessment.scoring.protocol import METRICS, MODES
from assessment.usecases import access
from assessment.usecases.challenges.methods import facts_by_submission
from assessment.usecases.leaderboards import (
    comparisons,
    history,
    live,
    paging,
    ranking,
    uncertainty,
)
from assessment.usecases.leaderboards.selection import METHODS, Selection, about, select

BOARD = [
    OpenApiParameter("aspect", description="`mfo`, `bpo`, `cco`, a namespace or `overall`."),
    OpenApiParameter("knowledge", description="One of the protocol's groups, such as `NK`."),
    OpenApiParameter("species", description="A taxon ID, a name, `eukarya` or `prokarya`."),
    OpenApiParameter("mode", enum=MODES, default="full"),
    OpenApiParameter("metric", enum=list(METRICS), description="By default, the protocol's."),
    OpenApiParameter("methods", enum=list(METHODS), description="All, or each team's best."),
    OpenApiParameter("benchmark", int, description="By default, the latest."),
    OpenApiParameter("submission", int, many=True, description="Only these methods."),
]


class WindowSerializer(Serializer):
    q = serializers.CharField(
        default="", allow_blank=True, help_text="Words of a method's or a team's name."
    )
    limit = serializers.IntegerField(required=False, min_value=1, help_text="By default, all rows.")
    offset = serializers.IntegerField(default=0, min_value=0)


class SelectionSerializer(Serializer):
    benchmark = serializers.IntegerField(source="selection.benchmark.number")
    aspect = serializers.CharField(source="selection.board.aspect")
    knowledge = serializers.CharField(source="selection.board.knowledge")
    species = serializers.CharField(source="selection.board.species")
    mode = serializers.CharField(source="selection.mode")
    metric = serializers.CharField(source="selection.metric")
    proteins = serializers.IntegerField(source="selection.board.proteins")
    protocol = serializers.CharField(source="selection.benchmark.protocol.label")


class RankedSerializer(Serializer):
    rank = serializers.IntegerField(allow_null=True)
    method = serializers.CharField(source="listing.method_name")
    team = serializers.CharField(source="listing.team_name")
    baseline = serializers.BooleanField(source="listing.is_baseline")


class EntrySerializer(RankedSerializer):
    value = serializers.FloatField(source="score.value", allow_null=True)
    low = serializers.FloatField(source="score.low", allow_null=True)
    high = serializers.FloatField(source="score.high", allow_null=True)
    coverage = serializers.FloatField(source="score.coverage")
    tau = serializers.FloatField(source="score.tau", allow_null=True)
    ties_leader = serializers.BooleanField(allow_null=True)
    post_hoc = serializers.BooleanField(source="listing.is_post_hoc")
    unranked = serializers.ChoiceField(ranking.UNRANKED, allow_null=True)
    variant = serializers.CharField(source="listing.variant")
    submission = serializers.IntegerField(source="listing.submission")
    evaluation = serializers.IntegerField(source="listing.evaluation")
    excuse = serializers.CharField(source="listing.excuse", help_text="Why it counts, though late.")


class MissingSerializer(Serializer):
    submission = serializers.IntegerField()
    method = serializers.CharField(source="method_name")
    team = serializers.CharField(source="team_name")
    waiting = serializers.BooleanField(source="is_waiting", help_text="If not, its scoring failed.")


class LeaderboardSerializer(SelectionSerializer):
    count = serializers.IntegerField(help_text="Of the rows that match, on all pages.")
    cutoff = serializers.DateTimeField(source="selection.benchmark.cutoff", allow_null=True)
    missing = MissingSerializer(source="selection.roster.missing", many=True)
    results = EntrySerializer(many=True)


class CurveSerializer(Serializer):
    submission = serializers.IntegerField(source="entry.listing.submission")
    name = serializers.CharField(source="entry.listing.label")
    team = serializers.CharField(source="entry.listing.team_name")
    baseline = serializers.BooleanField(source="entry.listing.is_baseline")
    value = serializers.FloatField(source="entry.score.value")
    tau = serializers.FloatField(source="entry.score.tau")
    thresholds = serializers.ListField(child=serializers.FloatField())
    x = serializers.ListField(child=serializers.FloatField(), help_text="Recall, or ru.")
    y = serializers.ListField(child=serializers.FloatField(), help_text="Precision, or mi.")


class CurvesSerializer(SelectionSerializer):
    curves = CurveSerializer(many=True)


class ComparisonSerializer(SelectionSerializer):
    margin = serializers.FloatField(help_text="Positive where the first side is better.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    wins = serializers.FloatField()
    ties = serializers.FloatField()
    losses = serializers.FloatField()


class MethodHistorySerializer(Serializer):
    method = serializers.CharField(source="listing.method_name")
    team = serializers.CharField(source="listing.team_name")
    baseline = serializers.BooleanField(source="listing.is_baseline")
    ranks = serializers.ListField(child=serializers.IntegerField(allow_null=True))
    values = serializers.ListField(child=serializers.FloatField(allow_null=True))


class RanksSerializer(SelectionSerializer):
    benchmarks = serializers.ListField(child=serializers.IntegerField())
    results = MethodHistorySerializer(many=True)


class LiveEntrySerializer(RankedSerializer):
    value = serializers.FloatField()
    unranked = serializers.ChoiceField(ranking.UNRANKED, allow_null=True, source="listing.unranked")
    submission = serializers.IntegerField(source="listing.submission")


class LiveBoardSerializer(Serializer):
    aspect = serializers.CharField(allow_blank=True)
    metric = serializers.CharField()
    missing = MissingSerializer(many=True)
    results = LiveEntrySerializer(many=True)


class BoardView(TableView):
    permission_classes = [permissions.AllowAny]

    def selected(self, slug: str) -> Selection:
        challenge = get_object_or_404(Challenge, slug=slug)
        selection = select(challenge, self.request.user, self.request.query_params)
        self.about = selection.about
        return selection


class Leaderboard(BoardView):
    @extend_schema(parameters=[*BOARD, WindowSerializer], responses=LeaderboardSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """One leaderboard, best first. The first request for a row orders `low` and `high`."""
        entries = ranking.ranked_entries(selection := self.selected(slug))
        (window := WindowSerializer(data=request.query_params)).is_valid(raise_exception=True)
        wanted = window.validated_data
        found = paging.matching(comparisons.narrowed(selection, entries), wanted["q"])
        rows = found[wanted["offset"] :][: wanted.get("limit")]
        uncertainty.ask_for_rows(selection, entries, rows)
        answer = {"selection": selection, "count": len(found), "results": rows}
        data = LeaderboardSerializer(answer).data
        if request.accepted_renderer.format == "csv":
            facts = facts_by_submission(row["submission"] for row in data["results"])
            for row in data["results"]:
                row |= facts[row["submission"]]
                row["keywords"] = ", ".join(row["keywords"])
        return Response(data)


class Live(BoardView):
    @extend_schema(parameters=BOARD[:1], responses=LiveBoardSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Before a reveal: rounded, pooled, full-mode scores on a share of the proteins."""
        if not (benchmark := access.live_benchmark(get_object_or_404(Challenge, slug=slug))):
            raise exceptions.NotFound("The challenge has no live board.")
        board = live.live_board(benchmark, request.GET.get("aspect", ""))
        self.about = about(benchmark, {"aspect": board.aspect, "metric": board.metric})
        return Response(LiveBoardSerializer(board).data)


class Ranks(BoardView):
    @extend_schema(parameters=BOARD, responses=RanksSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each method's rank and value on each of `benchmarks`, oldest first."""
        columns, histories = history.history(selection := self.selected(slug))
        numbers = [column.benchmark.number for column in columns]
        found = {"selection": selection, "benchmarks": numbers, "results": histories}
        return Response(RanksSerializer(found).data)


class Curves(BoardView):
    @extend_schema(
        parameters=BOARD,
        responses=CurvesSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The metric's curves: of the given submissions, or of the first ten and the baselines."""
        entries = ranking.ranked_entries(selection := self.selected(slug))
        chosen = comparisons.pick(entries, selection.chosen) or [
            entry for place, entry in enumerate(entries) if place < TOP or entry.listing.is_baseline
        ]
        curves = comparisons.curves(selection, chosen)
        if request.accepted_renderer.format == "csv":
            return Response(
                [
                    {"method": curve.entry.listing.label, "tau": tau, "x": x, "y": y}
                    for curve in curves
                    for tau, x, y in zip(curve.thresholds, curve.x, curve.y, strict=True)
                ]
            )
        return Response(CurvesSerializer({"selection": selection, "curves": curves}).data)


class HeadToHead(BoardView):
    @extend_schema(
        parameters=[
            *BOARD,
            *(OpenApiParameter(side, int, required=True, many=True) for side in comparisons.SIDES),
        ],
        responses=ComparisonSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Two submissions, or the means of two sets of them, on the same resamples."""
        entries = ranking.ranked_entries(selection := self.selected(slug))
        first, second = (
            comparisons.pick(entries, request.GET.getlist(s)) for s in comparisons.SIDES
        )
        outcome = comparisons.head_to_head(selection, first, second, waits=True)
        return Response(ComparisonSerializer({"selection": selection} | vars(outcome)).data)
