from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.api.tables import TableView
from assessment.models import Challenge, Evaluation, Score, Submission
from assessment.storage.serving import attachment
from assessment.usecases import access
from assessment.usecases.leaderboards import uncertainty
from assessment.usecases.submissions import eligibility, intake, quotas
from assessment.usecases.submissions.outlook import Outlook
from assessment.usecases.submissions.standings import Standing

FOLLOWING_AN_UPLOAD = timedelta(seconds=5)


class DescriptionSerializer(Serializer):
    method = serializers.CharField(
        required=False, allow_blank=True, default="", help_text="By default, the file's name."
    )
    columns = serializers.CharField(
        required=False, allow_blank=True, help_text="Which is which, as in `target=query,score=5`."
    )


class UploadSerializer(DescriptionSerializer):
    file = serializers.FileField()


class ScoreSerializer(serializers.ModelSerializer[Score]):
    aspect = serializers.CharField(source="board.aspect")
    knowledge = serializers.CharField(source="board.knowledge")
    proteins = serializers.IntegerField(source="board.proteins")
    mode = serializers.CharField()
    metric = serializers.CharField()

    class Meta:
        model = Score
        fields = [
            *("aspect", "knowledge", "proteins", "mode", "metric"),
            *("value", "low", "high", "tau", "coverage"),
        ]


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    benchmark = serializers.IntegerField(source="benchmark.number")
    protocol = serializers.JSONField(source="protocol_settings")
    resamples = serializers.IntegerField(source="resample_count")
    scores = ScoreSerializer(source="scores_over_all_species", many=True)

    class Meta:
        model = Evaluation
        fields = [
            *("id", "created", "benchmark", "protocol", "scorer_version"),
            *("seed", "resamples", "checksums", "scores"),
        ]


class SubmissionSerializer(serializers.ModelSerializer[Submission]):
    url = serializers.HyperlinkedIdentityField(view_name="api-submission")
    page = serializers.HyperlinkedIdentityField(view_name="submission")
    challenge = serializers.CharField(source="challenge.slug")
    team = serializers.CharField(source="method.team.name")
    method = serializers.CharField(source="method.name")
    method_url = serializers.HyperlinkedRelatedField("api-method", source="method", read_only=True)  # type: ignore[var-annotated]
    standing = serializers.SerializerMethodField(help_text="Whether it is ranked, or will be.")
    standing_note = serializers.SerializerMethodField(help_text="The same in a sentence.")
    cutoff = serializers.SerializerMethodField()
    warning = serializers.CharField(allow_blank=True, help_text="Set if most rows were dropped.")

    class Meta:
        model = Submission
        fields = [
            *("id", "url", "page", "challenge", "team", "method", "received"),
            *("file_name", "size", "sha256", "columns", "state", "error", "withdrawn"),
            *("standing", "standing_note", "cutoff", "warning", "method_url"),
        ]

    @cached_property
    def _outlook(self) -> Outlook:
        """Worked out once for a list, which is of one challenge."""
        shown: Any = self.root.instance
        return Outlook(shown.method.team if isinstance(shown, Submission) else shown[0].challenge)

    @extend_schema_field(serializers.ChoiceField(Standing.choices))
    def get_standing(self, submission: Submission) -> str:
        return self._outlook.standings[submission.pk]

    def get_standing_note(self, submission: Submission) -> str:
        return self._outlook.note(submission)

    def get_cutoff(self, submission: Submission) -> datetime | None:
        return self._outlook.cutoff


class SubmissionDetailSerializer(SubmissionSerializer):
    evaluation = serializers.SerializerMethodField()

    class Meta(SubmissionSerializer.Meta):
        fields = [*SubmissionSerializer.Meta.fields, "report", "evaluation"]

    @extend_schema_field(EvaluationSerializer(allow_null=True))
    def get_evaluation(self, submission: Submission) -> Any:
        visible = access.evaluations(self.context["request"].user)
        latest = visible.filter(submission=submission).last()
        # Following an upload until it is scored is not yet a wish for its intervals.
        if latest and timezone.now() - latest.created > FOLLOWING_AN_UPLOAD:
            uncertainty.ask_for_method(latest, list(latest.scores_over_all_species))
        return latest and EvaluationSerializer(latest).data


class Submissions(SignedInView, TableView, generics.ListAPIView[Submission]):
    """Your team's submissions, newest first."""

    serializer_class = SubmissionSerializer
    parser_classes = [parsers.MultiPartParser]
    queryset = Submission.objects.none()

    def get_queryset(self) -> QuerySet[Submission]:
        challenge = get_object_or_404(Challenge, slug=self.kwargs["slug"])
        return access.submissions(self.request.user).filter(method__team__challenge=challenge)

    @extend_schema(request=UploadSerializer, responses={201: SubmissionSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Upload predictions. Follow `url` until `state` is `accepted`, `scored` or `failed`."""
        challenge = get_object_or_404(Challenge, slug=slug)
        intake.team_that_may_submit(self.user, challenge)  # before the body is read
        submission = intake.submit(self.user, challenge, **self.checked(UploadSerializer))
        data = self.get_serializer(submission).data
        return Response(data, status=201, headers={"Location": data["url"]})


class SubmissionDetail(generics.RetrieveAPIView[Submission]):
    """A submission of your team: its state, what was read, and its scores over all species."""

    serializer_class = SubmissionDetailSerializer
    queryset = Submission.objects.none()

    def get_queryset(self) -> QuerySet[Submission]:
        return access.submissions(self.request.user)


class Withdraw(SignedInView):
    @extend_schema(request=None, responses=SubmissionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Take a submission off every board, for good."""
        submission = get_object_or_404(access.submissions(request.user), pk=pk)
        self.expect_only()
        eligibility.withdraw(self.user, submission)
        return Response(SubmissionSerializer(submission, context={"request": request}).data)


class SubmissionFile(SignedInView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The file, as it was uploaded."""
        submission = get_object_or_404(access.submissions(request.user), pk=pk)
        return attachment(request, submission.file, submission.file_name, submission.size)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a file that could not be read, to free the team's storage."""
        found = get_object_or_404(access.submissions(request.user), pk=pk)
        quotas.delete_unreadable_file(self.user, found)
        return Response(status=204)
