from typing import Any, cast

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assessment.models import Challenge, Team
from assessment.usecases import teams


class TeamSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    members = serializers.ListField(
        source="memberships.all", child=serializers.CharField(), read_only=True
    )
    shares_predictions = serializers.BooleanField(
        required=False, help_text="In the bundles of revealed benchmarks."
    )
    invitation = serializers.SerializerMethodField(help_text="Whoever opens it may join.")

    def get_invitation(self, team: Team) -> str:
        path = reverse("join", args=[team.invitation])
        return str(self.context["request"].build_absolute_uri(path))


class OwnTeam(APIView):
    serializer_class = TeamSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Your team in this challenge."""
        team = teams.team_of(request.user, get_object_or_404(Challenge, slug=slug))
        if not team:
            raise exceptions.NotFound("You have no team in this challenge.")
        return Response(TeamSerializer(team, context={"request": request}).data)

    @extend_schema(responses={201: TeamSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Form a team."""
        challenge = get_object_or_404(Challenge, slug=slug)
        given = TeamSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        team = teams.create_team(cast(User, request.user), challenge, given.validated_data["name"])
        teams.share_predictions(team, given.validated_data.get("shares_predictions", False))
        return Response(TeamSerializer(team, context={"request": request}).data, status=201)
