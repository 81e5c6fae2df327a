"""Series of rounds, and fetches of releases."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.api.exploring import RowsSerializer
from assessment.api.leaderboards import BOARD, EntrySerializer
from assessment.api.tables import TableView
from assessment.models import Job, Series
from assessment.releases import catalogue
from assessment.usecases.builds import fetches
from assessment.usecases.leaderboards import ranking, uncertainty
from assessment.usecases.series import courses


class FetchOrderSerializer(Serializer):
    kinds = serializers.ListField(child=serializers.ChoiceField(catalogue.KINDS), required=False)
    annotations = serializers.ListField(
        child=serializers.ChoiceField(catalogue.ANNOTATION_SETS), required=False
    )
    day = serializers.DateField(required=False, help_text="By default, the current releases.")


class FetchSerializer(serializers.ModelSerializer[Job]):
    files = serializers.ListField(
        source="details.files", default=[], help_text="Their names in the import folder."
    )

    class Meta:
        model = Job
        fields = ["id", "state", "stage", "progress", "error", "files"]


class Fetches(SignedInView):
    @extend_schema(responses=FetchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your fetches, newest first."""
        return Response(FetchSerializer(fetches.own(self.user), many=True).data)

    @extend_schema(request=FetchOrderSerializer, responses={202: FetchSerializer})
    def post(self, request: Request) -> Response:
        """Have releases fetched into the import folder. By default, all four kinds."""
        asked = self.checked(FetchOrderSerializer)
        kinds, sets = asked.get("kinds", catalogue.KINDS), asked.get("annotations", [])
        job = fetches.order(self.user, kinds, sets, asked.get("day"))
        return Response(FetchSerializer(job).data, status=202)


class SeriesResults(TableView):
    permission_classes = [permissions.AllowAny]

    @extend_schema(parameters=BOARD[:5], responses=RowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A leaderboard's rows on each `round`. Those of one method share a `course`."""
        series = get_object_or_404(Series, slug=slug)
        columns, methods = courses.across_rounds(series, request.user, request.GET)
        self.about, rows = {"series": slug}, list[dict[str, Any]]()
        for place, column in enumerate(columns):
            own = {n: entry for n, one in enumerate(methods, 1) if (entry := one.entries[place])}
            uncertainty.ask_for_rows(column, ranking.ranked_entries(column), list(own.values()))
            about = {"round": column.benchmark.challenge.round.number} | column.about
            rows += [{"course": n, **about, **EntrySerializer(own[n]).data} for n in own]
        return Response({"results": rows})
