"""Build, preview and publish. It is for organisers alone."""

import json
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import exceptions, generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.models import Build, Challenge, Job
from assessment.usecases import access
from assessment.usecases.builds import orders
from assessment.usecases.builds.forms import (
    BenchmarkBuildForm,
    BuildForm,
    ChallengeBuildForm,
)
from assessment.usecases.builds.ranking import forecasts


class ProgressSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["stage", "progress", "error"]


class PublishSerializer(Serializer):
    reveal = serializers.BooleanField(
        required=False, help_text="Show a benchmark to everyone at once."
    )
    private_truth = serializers.BooleanField(
        required=False, help_text="Teams cannot know the truth, so rank uploads up to the deadline."
    )
    only_naive = serializers.BooleanField(
        required=False, help_text="For a new challenge, run no other baseline."
    )


class ForecastSerializer(Serializer):
    cutoff = serializers.DateTimeField(allow_null=True)
    ranked_teams = serializers.IntegerField()
    post_hoc_teams = serializers.IntegerField()
    moves = serializers.ListField(
        child=serializers.CharField(), help_text="Against what teams have been told."
    )


class ForecastsSerializer(Serializer):
    default = ForecastSerializer()
    private_truth = ForecastSerializer()


class BuildSerializer(serializers.ModelSerializer[Build]):
    url = serializers.HyperlinkedIdentityField(view_name="api-build")
    state = serializers.CharField(
        help_text="draft, building, failed, ready, publishing or published."
    )
    challenge = serializers.CharField(source="challenge.slug", default=None)
    benchmark = serializers.IntegerField(source="benchmark.number", default=None)
    job = serializers.SerializerMethodField()
    ranking = serializers.SerializerMethodField(
        help_text="Whom a benchmark that is ready would rank."
    )

    class Meta:
        model = Build
        fields = [
            "id",
            "url",
            "name",
            "state",
            "job",
            "challenge",
            "benchmark",
            "preview",
            "ranking",
        ]

    @extend_schema_field(ForecastsSerializer(allow_null=True))
    def get_ranking(self, build: Build) -> Any:
        found = forecasts(build)
        return found and ForecastsSerializer(found).data

    @extend_schema_field(ProgressSerializer(allow_null=True))
    def get_job(self, build: Build) -> Any:
        job = build.jobs.order_by("pk").last()
        return job and ProgressSerializer(job).data


def _schema(form: type[BuildForm]) -> dict[str, Any]:
    """A request body as OpenAPI has it, from the form that checks it."""
    properties: dict[str, dict[str, Any]] = {
        name: {"type": "string", "description": str(field.help_text)}
        for name, field in form.base_fields.items()
    }
    for role in form.roles:
        properties[role] = {"type": "string", "format": "binary"}
        properties[f"{role}_path"] = {"type": "string", "description": "In the import folder."}
    required = [name for name, field in form.base_fields.items() if field.required]
    body = {"type": "object", "properties": properties, "required": required}
    return dict.fromkeys(("multipart/form-data", "application/json"), body)


def _as_form_data(data: Any) -> Any:
    """A Django form takes text alone."""
    if isinstance(data, QueryDict):
        return data
    given = {name: value for name, value in data.items() if value is not None}
    return {k: value if isinstance(value, str) else json.dumps(value) for k, value in given.items()}


class BuildView(SignedInView, generics.GenericAPIView[Build]):
    serializer_class = BuildSerializer
    queryset = Build.objects.none()

    def get_queryset(self) -> QuerySet[Build]:
        return access.builds(self.request.user)

    def start(self, challenge: Challenge | None) -> Response:
        self.expect_only(orders.form_for(self.user, challenge).fields)
        form = orders.form_for(
            self.user, challenge, _as_form_data(self.request.data), self.request.FILES
        )
        if not form.is_valid():
            raise exceptions.ValidationError(
                {name: list(map(str, e)) for name, e in form.errors.items()}
            )
        data = self.get_serializer(orders.start(self.user, challenge, form)).data
        return Response(data, status=202, headers={"Location": data["url"]})


class NewChallenge(BuildView):
    @extend_schema(
        operation_id="build_challenge",
        request=_schema(ChallengeBuildForm),
        responses={202: BuildSerializer},
    )
    def post(self, request: Request) -> Response:
        """Build a challenge. Follow `url` until `state` is `ready` or `failed`."""
        return self.start(None)


class NewBenchmark(BuildView):
    @extend_schema(request=_schema(BenchmarkBuildForm), responses={202: BuildSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Build a benchmark from a later release."""
        return self.start(get_object_or_404(Challenge, slug=slug))


class BuildDetail(BuildView, generics.RetrieveDestroyAPIView[Build]):
    """A build's progress and preview. Until it is published, it can be deleted with its uploads."""

    def perform_destroy(self, instance: Build) -> None:
        orders.discard(self.user, instance)


class TermCounts(BuildView):
    @extend_schema(parameters=[OpenApiParameter("term", required=True)], responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """Annotations per species for a term and its descendants."""
        return Response(orders.count_term(self.get_object(), request.GET.get("term", "")))


class Publish(BuildView):
    @extend_schema(request=PublishSerializer, responses={202: BuildSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Open the challenge, or freeze the benchmark and score every submission on it."""
        orders.request_publication(self.user, self.get_object(), **self.checked(PublishSerializer))
        return Response(self.get_serializer(self.get_object()).data, status=202)
