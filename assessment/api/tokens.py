from django.db.models import QuerySet
from rest_framework import generics, serializers

from assessment.models import ApiToken


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "label", "created"]


class TokenView(generics.GenericAPIView[ApiToken]):
    serializer_class = TokenSerializer
    queryset = ApiToken.objects.none()

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user_id=self.request.user.pk or 0)


class Tokens(TokenView, generics.ListAPIView[ApiToken]):
    """Your tokens. They are made on your account's page, so that a stolen one cannot make more."""


class Token(TokenView, generics.DestroyAPIView[ApiToken]):
    """Revoke a token."""
