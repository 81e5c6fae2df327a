from typing import Any, cast

from django.contrib.auth.models import User
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from rest_framework import exceptions, serializers
from rest_framework.views import APIView

from assessment.models import Challenge
from assessment.usecases import access


class SignedInView(APIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def checked(self, kind: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        given = kind(data=(data := self.request.data))
        given.is_valid(raise_exception=True)
        values = dict(given.validated_data)
        # DRF takes a box that a form leaves out as unticked.
        return (
            {k: v for k, v in values.items() if k in data}
            if isinstance(data, QueryDict)
            else values
        )

    def organised(self, slug: str) -> Challenge:
        challenge = get_object_or_404(Challenge, slug=slug)
        if not access.organises(self.user, challenge):
            raise exceptions.PermissionDenied("Only this challenge's organisers may do that.")
        return challenge
