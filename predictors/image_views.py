"""The page and the API for images. A team sees its own, and an organiser the challenge's."""

from functools import partial

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.models import Challenge, Image
from assessment.models.image import ImageState
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.challenges import teams
from assessment.views.desk.base import carry_out, number_in, pressed
from predictors.site import images

_DECISIONS = [state for state in ImageState.values if state != ImageState.WAITING]


@login_required
def page(request: HttpRequest, slug: str) -> HttpResponse:
    challenge, user = get_object_or_404(Challenge, slug=slug), access.signed_in(request)
    own = images.visible(user).filter(team__challenge=challenge)
    if request.method == "POST":
        if (state := pressed(request, "state")) in _DECISIONS:
            image = get_object_or_404(own, pk=number_in(request, "image"))
            action = partial(images.decide, user, image, state, pressed(request, "gpu") == "on")
            return carry_out(request, action, "") or redirect(request.path)
        typed = (pressed(request, name) for name in ("method", "reference"))
        try:
            images.register(user, challenge, *typed)
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect(request.path)
    context = {
        "challenge": challenge,
        "images": own,
        "team": teams.team_of(user, challenge),
        "obstacle": images.obstacle(challenge),
        "limits": settings.CONTAINER_LIMITS,
        "is_organiser": access.organises(user, challenge),
    }
    return render(request, "challenge/images.html", context)


class RegistrationSerializer(Serializer):
    method = serializers.CharField()
    reference = serializers.CharField(help_text="REGISTRY/NAME@sha256:…")


class DecisionSerializer(Serializer):
    state = serializers.ChoiceField(_DECISIONS, help_text="The team may set retired alone.")
    gpu = serializers.BooleanField(required=False)


class ImageSerializer(serializers.ModelSerializer[Image]):
    team = serializers.CharField(source="team.name")
    gpu = serializers.BooleanField(source="has_gpu")
    run = serializers.CharField(source="job.state", default=None)
    error = serializers.CharField(source="job.error", default="")
    submission = serializers.IntegerField(source="job.submission_id", default=None)

    class Meta:
        model = Image
        fields = [
            *("id", "team", "method", "reference", "registered", "state", "gpu"),
            *("run", "error", "submission", "log"),
        ]


class ImageView(SignedInView, generics.GenericAPIView[Image]):
    serializer_class = ImageSerializer
    queryset = Image.objects.none()

    def get_queryset(self) -> QuerySet[Image]:
        return images.visible(self.user).filter(team__challenge__slug=self.kwargs["slug"])


class Images(ImageView, generics.ListAPIView[Image]):
    """Your team's images or, for an organiser, all."""

    @extend_schema(request=RegistrationSerializer, responses={201: ImageSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Register an image for your team. It runs once an organiser has approved it."""
        challenge = get_object_or_404(Challenge, slug=slug)
        image = images.register(self.user, challenge, **self.checked(RegistrationSerializer))
        return Response(self.get_serializer(image).data, status=201)


class OneImage(ImageView):
    @extend_schema(request=DecisionSerializer, operation_id="challenges_images_decide")
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Approve, refuse or retire it. Approving one whose run has failed runs it again."""
        image, asked = self.get_object(), self.checked(DecisionSerializer)
        images.decide(self.user, image, asked["state"], asked.get("gpu", False))
        return Response(self.get_serializer(self.get_object()).data)


urlpatterns = [
    path("challenges/<slug:slug>/images/", page, name="images"),
    path("api/v1/challenges/<slug:slug>/images/", Images.as_view(), name="api-images"),
    path("api/v1/challenges/<slug:slug>/images/<int:pk>/", OneImage.as_view(), name="api-image"),
]
