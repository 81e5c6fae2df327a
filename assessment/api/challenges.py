from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, permissions, serializers

from assessment.models import Benchmark, Board, Challenge, DataFile
from assessment.usecases import access
from assessment.usecases.challenges import rules


class BoardSerializer(serializers.ModelSerializer[Board]):
    class Meta:
        model = Board
        fields = ["aspect", "knowledge", "species", "species_name", "proteins"]


class BenchmarkSerializer(serializers.ModelSerializer[Benchmark]):
    protocol = serializers.JSONField(source="protocol_settings")
    deadline = serializers.DateTimeField(source="cutoff", allow_null=True, help_text="Its cut-off.")
    private_truth = serializers.BooleanField(source="is_truth_private")
    boards = BoardSerializer(many=True)

    class Meta:
        model = Benchmark
        fields = [
            "number",
            "name",
            "protocol",
            "metrics",
            "deadline",
            "private_truth",
            "revealed",
            "licence",
            "boards",
        ]


class DownloadSerializer(serializers.ModelSerializer[DataFile]):
    name = serializers.CharField()
    url = serializers.SerializerMethodField()

    class Meta:
        model = DataFile
        fields = ["role", "name", "size", "sha256", "url"]

    def get_url(self, data: DataFile) -> str:
        path = reverse("download", args=[data.challenge.slug, data.role])
        return str(self.context["request"].build_absolute_uri(path))


class ChallengeSerializer(serializers.ModelSerializer[Challenge]):
    phase = serializers.CharField(help_text="upcoming, open, closed or revealed.")
    cutoff = serializers.DateTimeField(allow_null=True, help_text="Later uploads take no rank.")
    protocol = serializers.JSONField(source="protocol_settings")

    class Meta:
        model = Challenge
        fields = ["slug", *rules.FIELDS, "phase", "cutoff", "protocol", "is_synthetic"]


class ChallengeDetailSerializer(ChallengeSerializer):
    targets = serializers.IntegerField(source="targets.count")
    agreement_version = serializers.IntegerField(allow_null=True)
    organisers = serializers.CharField(source="organisers_in_public", allow_blank=True)
    downloads = serializers.SerializerMethodField()
    benchmarks = serializers.SerializerMethodField()

    class Meta(ChallengeSerializer.Meta):
        fields = [
            *ChallengeSerializer.Meta.fields,
            "targets",
            "downloads",
            "benchmarks",
            "agreement_version",
            "organisers",
        ]

    @extend_schema_field(BenchmarkSerializer(many=True))
    def get_benchmarks(self, challenge: Challenge) -> Any:
        visible = access.benchmarks(self.context["request"].user).filter(challenge=challenge)
        return BenchmarkSerializer(visible, many=True).data

    @extend_schema_field(DownloadSerializer(many=True))
    def get_downloads(self, challenge: Challenge) -> Any:
        files = list(access.downloads(self.context["request"].user, challenge).values())
        return DownloadSerializer(files, many=True, context=self.context).data


class ChallengeList(generics.ListAPIView[Challenge]):
    """Every challenge."""

    permission_classes = [permissions.AllowAny]
    queryset = Challenge.objects.prefetch_related("benchmarks")
    serializer_class = ChallengeSerializer


class ChallengeDetail(generics.RetrieveAPIView[Challenge]):
    """A challenge, with its downloads and the leaderboards of each benchmark."""

    permission_classes = [permissions.AllowAny]
    queryset = Challenge.objects.all()
    serializer_class = ChallengeDetailSerializer
    lookup_field = "slug"
