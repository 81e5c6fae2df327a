from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.models import Challenge, Team
from assessment.usecases.challenges import teams
from assessment.usecases.challenges.team_list import TeamSummary, summaries
from assessment.usecases.submissions import eligibility


class TeamSettingsSerializer(Serializer):
    is_anonymous = serializers.BooleanField(required=False)
    shares_predictions = serializers.BooleanField(required=False, help_text="After a reveal.")
    affiliations = serializers.CharField(required=False, allow_blank=True)


class ConsentSerializer(Serializer):
    accept = serializers.BooleanField(required=False, help_text="The challenge's agreement.")
    agreement_version = serializers.IntegerField(
        required=False, help_text="If given, `accept` holds for that version alone."
    )


def _consent(fields: dict[str, Any]) -> teams.Consent:
    return teams.Consent(fields.pop("accept", False), fields.pop("agreement_version", None))


class NewTeamSerializer(TeamSettingsSerializer, ConsentSerializer):
    name = serializers.CharField()


class TeamChangeSerializer(TeamSettingsSerializer, ConsentSerializer):
    wants_mail = serializers.BooleanField(required=False, help_text="Your own choice.")
    captain = serializers.CharField(required=False)
    final_methods = serializers.ListField(child=serializers.CharField(), required=False)


class TeamSerializer(TeamSettingsSerializer):
    name = serializers.CharField()
    id = serializers.IntegerField()
    public_name = serializers.CharField()
    members = serializers.ListField(child=serializers.CharField())
    captain = serializers.CharField(allow_null=True)
    invitation = serializers.SerializerMethodField(help_text="The captain alone sees it.")
    final_methods = serializers.ListField(child=serializers.CharField())
    uploads_used = serializers.IntegerField()
    disqualification = serializers.CharField(allow_blank=True)
    reopened_until = serializers.DateTimeField(allow_null=True)

    def get_invitation(self, team: TeamSummary) -> str | None:
        request = self.context["request"]
        if team.captain != request.user.username:
            return None
        return str(request.build_absolute_uri(reverse("join", args=[team.invitation])))


def described(request: Request, team: Team) -> Any:
    [summary] = summaries(Team.objects.filter(pk=team.pk))
    return TeamSerializer(summary, context={"request": request}).data


class TeamView(SignedInView):
    serializer_class = TeamSerializer

    def own(self, slug: str) -> Team:
        if team := teams.team_of(self.user, get_object_or_404(Challenge, slug=slug)):
            return team
        raise exceptions.NotFound("You have no team in this challenge.")

    def shown(self, team: Team, status: int = 200) -> Response:
        return Response(described(self.request, team), status=status)


class OwnTeam(TeamView):
    def get(self, request: Request, slug: str) -> Response:
        """Your team in this challenge."""
        return self.shown(self.own(slug))

    @extend_schema(request=NewTeamSerializer, responses={201: TeamSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Form a team, with you as its captain."""
        challenge = get_object_or_404(Challenge, slug=slug)
        fields = self.checked(NewTeamSerializer)
        team = teams.create_team(self.user, challenge, consent=_consent(fields), **fields)
        return self.shown(team, 201)

    @extend_schema(request=TeamChangeSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Any member may send `final_methods`, `accept` and `wants_mail`; the captain, the rest."""
        team, changes = self.own(slug), self.checked(TeamChangeSerializer)
        captain, finals = changes.pop("captain", None), changes.pop("final_methods", None)
        own, consent = team.memberships.filter(user=self.user), _consent(changes)
        with transaction.atomic():
            if consent.is_given:
                teams.accept_agreement(own.get(), consent)
            if "wants_mail" in changes:
                own.update(wants_mail=changes.pop("wants_mail"))
            if finals is not None:
                eligibility.choose_finals(self.user, team, finals)
            teams.change_settings(self.user, team, **changes)
            if captain:
                teams.make_captain(self.user, team, captain)
        return self.shown(team)


class Member(TeamView):
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Leave the team or, as its captain, remove a member."""
        teams.remove_member(self.user, self.own(slug), username)
        return Response(status=204)


class Invitation(TeamView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Replace the invitation."""
        self.expect_only()
        teams.renew_invitation(self.user, team := self.own(slug))
        return self.shown(team)


class Join(TeamView):
    @extend_schema(request=ConsentSerializer)
    def post(self, request: Request, invitation: str) -> Response:
        """Join the team that gave you this invitation."""
        team = get_object_or_404(Team, invitation=invitation)
        teams.join_team(self.user, team, _consent(self.checked(ConsentSerializer)))
        return self.shown(team)
