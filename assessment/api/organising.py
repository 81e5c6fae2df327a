"""A challenge's rules, teams and audit trail, for its organisers."""

from copy import copy
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import ConfirmSerializer, Serializer, SignedInView, require_confirmation
from assessment.api.challenges import BenchmarkSerializer
from assessment.api.leaderboards import MissingSerializer
from assessment.api.tables import TableView
from assessment.api.teams import TeamSerializer, described
from assessment.models import Benchmark, Challenge, Event, JobState
from assessment.models.benchmark import LICENCES
from assessment.models.challenge import PLAUSIBLE_TIME, time_zones
from assessment.usecases.challenges import reveals, rules
from assessment.usecases.challenges.consequences import Consequences
from assessment.usecases.challenges.team_list import summaries
from assessment.usecases.desk import attention
from assessment.usecases.leaderboards.listing import roster_of
from assessment.usecases.submissions import eligibility


class RulesSerializer(ConfirmSerializer, serializers.ModelSerializer[Challenge]):
    protocol = serializers.JSONField(source="protocol_settings", required=False)
    organisers = serializers.ListField(
        source="organisers.all", child=serializers.CharField(), required=False, allow_empty=False
    )
    cutoff = serializers.DateTimeField(read_only=True, allow_null=True)
    pending = serializers.SerializerMethodField(
        help_text="A change of protocol or public share that waits for a worker, or has failed."
    )

    def to_representation(self, instance: Challenge) -> dict[str, Any]:
        """With the changes that wait, since a PATCH builds on those."""
        vars(wanted := copy(instance)).update(rules.pending(instance))
        return super().to_representation(wanted)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """The rules may be sent back whole, but with the cut-off as it came."""
        if "cutoff" in self.initial_data and self.instance:
            sent = serializers.DateTimeField(allow_null=True).run_validation(
                self.initial_data["cutoff"]
            )
            if sent != self.instance.cutoff:
                message = (
                    "It follows the deadline or a benchmark's own cut-off. Change one of those."
                )
                raise serializers.ValidationError({"cutoff": [message]})
        return attrs

    def get_pending(self, challenge: Challenge) -> dict[str, Any] | None:
        job = challenge.jobs.filter(kind="benchmark").order_by("pk").last()
        if not job or job.state == JobState.DONE or job.is_dismissed:
            return None
        return {"state": job.state, "error": job.error, "changes": job.arguments}

    class Meta:
        model = Challenge
        fields = [*rules.FIELDS, "protocol", "organisers", "cutoff", "pending", "confirm"]
        extra_kwargs = {"title": {"required": False}}


class BenchmarkChangeSerializer(ConfirmSerializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=60)
    deadline = serializers.DateTimeField(
        required=False, validators=PLAUSIBLE_TIME, help_text="Its cut-off."
    )
    private_truth = serializers.BooleanField(source="is_truth_private", required=False)
    licence = serializers.ChoiceField(LICENCES, required=False, allow_blank=True)


class OwnBenchmarkSerializer(BenchmarkSerializer):
    missing = serializers.SerializerMethodField()
    checklist = serializers.SerializerMethodField(help_text="What to look at before its reveal.")
    notes = serializers.SerializerMethodField(help_text="What the request has brought about.")

    class Meta(BenchmarkSerializer.Meta):
        fields = [*BenchmarkSerializer.Meta.fields, "missing", "checklist", "notes"]

    @extend_schema_field(MissingSerializer(many=True))
    def get_missing(self, benchmark: Benchmark) -> Any:
        return MissingSerializer(roster_of(benchmark).missing, many=True).data

    def get_checklist(self, benchmark: Benchmark) -> list[dict[str, Any]]:
        return [vars(check) for check in attention.checklist(benchmark)]

    def get_notes(self, benchmark: Benchmark) -> list[str]:
        return list(self.context.get("notes", ()))


class DisqualificationSerializer(Serializer):
    reason = serializers.CharField(allow_blank=True, help_text="An empty one reinstates the team.")


class RevealSerializer(Serializer):
    at = serializers.DateTimeField(
        required=False, validators=PLAUSIBLE_TIME, help_text="By default, now."
    )


class EventSerializer(serializers.ModelSerializer[Event]):
    team = serializers.CharField(source="team.name", default=None)

    class Meta:
        model = Event
        fields = ["time", "actor", "team", "action"]


class Rules(SignedInView):
    serializer_class = RulesSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The rules, as they can be changed."""
        return Response(RulesSerializer(self.organised(slug)).data)

    def patch(self, request: Request, slug: str) -> Response:
        """Change some rules. A new protocol or public share makes a new benchmark."""
        challenge = self.organised(slug)
        zone = request.data.get("time_zone") if isinstance(request.data, dict) else None
        is_zone = isinstance(zone, str) and (zone, zone) in time_zones()
        # For times that name no zone.
        with timezone.override(zone if is_zone else challenge.time_zone):
            changes = self.checked(RulesSerializer, challenge)
        names = changes.pop("organisers", {}).get("all")
        is_confirmed = changes.pop("confirm", False)
        with transaction.atomic():
            require_confirmation(rules.change(self.user, challenge, changes), is_confirmed)
            if names:
                rules.set_organisers(self.user, challenge, rules.people_called(names))
        return Response(RulesSerializer(challenge).data)


class Teams(SignedInView, TableView):
    @extend_schema(responses=TeamSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every team, under its real name."""
        found = summaries(self.organised(slug).teams.exclude(invitation=""))
        return Response(TeamSerializer(found, many=True, context={"request": request}).data)


class Disqualify(SignedInView):
    @extend_schema(request=DisqualificationSerializer, responses=TeamSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Take a team off every board, and refuse its uploads."""
        team = get_object_or_404(self.organised(slug).teams, pk=pk)
        eligibility.disqualify(self.user, team, self.checked(DisqualificationSerializer)["reason"])
        return Response(described(request, team))


class Events(SignedInView, TableView):
    @extend_schema(responses=EventSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The audit trail, newest first."""
        events = self.organised(slug).events.select_related("team")
        return Response(EventSerializer(events, many=True).data)


class BenchmarkView(SignedInView):
    serializer_class = OwnBenchmarkSerializer

    def own(self, slug: str, number: int) -> Benchmark:
        return get_object_or_404(self.organised(slug).benchmarks, number=number)

    def shown(self, benchmark: Benchmark, consequences: Consequences) -> Response:
        notes = consequences.notes + consequences.progress
        return Response(OwnBenchmarkSerializer(benchmark, context={"notes": notes}).data)


class OwnBenchmark(BenchmarkView):
    def get(self, request: Request, slug: str, number: int) -> Response:
        """A benchmark, with the uploads that are missing from its boards."""
        return self.shown(self.own(slug, number), Consequences())

    @extend_schema(request=BenchmarkChangeSerializer)
    def patch(self, request: Request, slug: str, number: int) -> Response:
        """Change its name, its cut-off, its archive's licence, or whether its truth is private."""
        benchmark = self.own(slug, number)
        with timezone.override(benchmark.challenge.time_zone):
            changes = self.checked(BenchmarkChangeSerializer)
        is_confirmed = changes.pop("confirm", False)
        with transaction.atomic():
            consequences = rules.change_benchmark(self.user, benchmark, changes)
            require_confirmation(consequences, is_confirmed)
        return self.shown(benchmark, consequences)


class Reveal(BenchmarkView):
    @extend_schema(request=RevealSerializer)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Show a benchmark's scores and truth to everyone. Once it has happened, it is for good."""
        benchmark = self.own(slug, number)
        with timezone.override(benchmark.challenge.time_zone):
            at = self.checked(RevealSerializer).get("at")
        return self.shown(benchmark, reveals.reveal(self.user, benchmark, at))

    @extend_schema(responses=OwnBenchmarkSerializer)
    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Call off a reveal that is set for later."""
        benchmark = self.own(slug, number)
        consequences = rules.change_benchmark(self.user, benchmark, {"revealed": None})
        return self.shown(benchmark, consequences)
