"""The organiser's desk: where a challenge stands, who takes part, and what to do about a team."""

from dataclasses import asdict

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.api.exploring import RowsSerializer
from assessment.api.tables import TableView
from assessment.api.teams import TeamSerializer, described
from assessment.models import Membership, Team
from assessment.models.challenge import PLAUSIBLE_TIME
from assessment.usecases import accounts
from assessment.usecases.challenges import reopening, teams
from assessment.usecases.desk import attention, participation
from assessment.usecases.desk.timeline import timeline_of


class DeskSerializer(Serializer):
    steps = serializers.ListField(child=serializers.DictField())
    next_step = serializers.CharField(help_text="open, close, benchmark, reveal, or empty.")
    attention = serializers.ListField(child=serializers.DictField())
    totals = serializers.DictField(child=serializers.IntegerField())


class ReopeningSerializer(Serializer):
    until = serializers.DateTimeField(validators=PLAUSIBLE_TIME)
    reason = serializers.CharField(max_length=300, help_text="The boards show it.")


class CaptainSerializer(Serializer):
    username = serializers.CharField()


class Desk(SignedInView):
    @extend_schema(responses=DeskSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The challenge's steps, what needs attention, and how many take part."""
        timeline = timeline_of(challenge := self.organised(slug))
        return Response(
            {
                "steps": list(map(asdict, timeline.steps)),
                "next_step": timeline.next_step,
                "attention": list(map(asdict, attention.needing_attention(self.user, challenge))),
                "totals": asdict(participation.totals(challenge)),
            }
        )


class Participation(SignedInView, TableView):
    @extend_schema(responses=RowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each team's members, uploads, withdrawals, storage and final methods."""
        return Response({"results": list(map(vars, participation.team_rows(self.organised(slug))))})


class Members(SignedInView, TableView):
    @extend_schema(responses=RowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each present or former member, with the version of the agreement that they accepted."""
        return Response({"results": participation.members(self.organised(slug))})


class Activity(SignedInView, TableView):
    @extend_schema(responses=RowsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The number of `uploads` on each `day`."""
        days = participation.uploads_per_day(self.organised(slug))
        return Response({"results": list(map(vars, days))})


class MembershipView(SignedInView):
    def membership(self, slug: str, username: str) -> Membership:
        return get_object_or_404(
            Membership, challenge=self.organised(slug), user__username=username
        )


class AnyMember(MembershipView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Remove someone from their team or, if they are out of it, let them join another."""
        if team := (membership := self.membership(slug, username)).team:
            teams.remove_member(self.user, team, username)
        else:
            teams.release(self.user, membership)
        return Response(status=204)


class Account(MembershipView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Delete a member's account for good. The team keeps its results."""
        accounts.delete_account(self.user, self.membership(slug, username).user)
        return Response(status=204)


class AnyTeamView(SignedInView):
    serializer_class = TeamSerializer

    def team(self, slug: str, pk: int) -> Team:
        return get_object_or_404(participation.real_teams(self.organised(slug)), pk=pk)


class Captain(AnyTeamView):
    @extend_schema(request=CaptainSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Make a member the team's captain."""
        teams.make_captain(
            self.user, team := self.team(slug, pk), **self.checked(CaptainSerializer)
        )
        return Response(described(request, team))


class Reopening(AnyTeamView):
    @extend_schema(request=ReopeningSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Let the team upload after the deadline, as if in time."""
        team = self.team(slug, pk)
        with timezone.override(team.challenge.time_zone):
            reopening.reopen(self.user, team, **self.checked(ReopeningSerializer))
        return Response(described(request, team))

    @extend_schema(responses=TeamSerializer)
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """End that. What has arrived still counts."""
        reopening.close_again(self.user, team := self.team(slug, pk))
        return Response(described(request, team))
