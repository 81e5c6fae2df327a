"""Announcements, attachments, and what teams say of their methods."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer, SignedInView
from assessment.models import Announcement, Attachment, Challenge, Method
from assessment.usecases import access
from assessment.usecases.challenges import methods, paperwork


class AnnouncementSerializer(serializers.ModelSerializer[Announcement]):
    class Meta:
        model = Announcement
        fields = ["id", "title", "text", "created"]


class NewAnnouncementSerializer(AnnouncementSerializer):
    class Meta(AnnouncementSerializer.Meta):
        fields = ["title", "text"]


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Attachment
        fields = ["id", "name", "size", "url"]

    def get_url(self, attachment: Attachment) -> str:
        return str(self.context["request"].build_absolute_uri(attachment.get_absolute_url()))


class NewAttachmentSerializer(Serializer):
    file = serializers.FileField()


class MethodChangeSerializer(serializers.ModelSerializer[Method]):
    keywords = serializers.ListField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="From CAFA's list."
    )

    class Meta:
        model = Method
        fields = list(methods.FIELDS)


class MethodSerializer(MethodChangeSerializer):
    team = serializers.CharField()
    affiliations = serializers.CharField(allow_blank=True)

    class Meta(MethodChangeSerializer.Meta):
        fields = ["id", "name", "team", *methods.FIELDS, "affiliations"]


class ReadByAnyone(SignedInView):
    permission_classes = [permissions.IsAuthenticatedOrReadOnly]


class Announcements(ReadByAnyone):
    @extend_schema(responses=AnnouncementSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        found = get_object_or_404(Challenge, slug=slug).announcements.all()
        return Response(AnnouncementSerializer(found, many=True).data)

    @extend_schema(request=NewAnnouncementSerializer, responses={201: AnnouncementSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Publish an announcement, and mail it to the participants."""
        challenge, given = self.organised(slug), self.checked(NewAnnouncementSerializer)
        made = paperwork.announce(self.user, challenge, given["title"], given["text"])
        return Response(AnnouncementSerializer(made).data, status=201)


class OneAnnouncement(SignedInView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Remove it. Its mails that have not yet left stay unsent."""
        paperwork.remove(self.user, get_object_or_404(self.organised(slug).announcements, pk=pk))
        return Response(status=204)


class Attachments(ReadByAnyone):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(responses=AttachmentSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The files that the description, the agreement and announcements may link to."""
        found = get_object_or_404(Challenge, slug=slug).attachments.all()
        return Response(AttachmentSerializer(found, many=True, context={"request": request}).data)

    @extend_schema(request=NewAttachmentSerializer, responses={201: AttachmentSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a file, which is public at once. It replaces one of the same name."""
        challenge = self.organised(slug)
        made = paperwork.attach(self.user, challenge, **self.checked(NewAttachmentSerializer))
        return Response(AttachmentSerializer(made, context={"request": request}).data, status=201)


class OneAttachment(SignedInView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Remove it."""
        paperwork.remove(self.user, get_object_or_404(self.organised(slug).attachments, pk=pk))
        return Response(status=204)


class MethodDetail(ReadByAnyone):
    serializer_class = MethodSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A method of your team, or one with scores that you may see."""
        if own := access.methods(request.user).filter(pk=pk).first():
            return _shown(own, own.name, own.team.name, methods.own_facts(own))
        scored = access.evaluations(request.user).values("submission__method")
        found = get_object_or_404(Method.objects.filter(pk__in=scored), pk=pk)
        return _shown(found, found.public_name, found.team.public_name, methods.public_facts(found))

    @extend_schema(request=MethodChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Describe a method of your team."""
        method = get_object_or_404(access.describable_methods(self.user), pk=pk)
        methods.describe(self.user, method, **self.checked(MethodChangeSerializer, method))
        return self.get(request, pk)


def _shown(method: Method, name: str, team: str, facts: dict[str, Any]) -> Response:
    return Response({"id": method.pk, "name": name, "team": team} | facts)
