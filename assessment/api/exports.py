from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import permissions, serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.api.base import Serializer
from assessment.models import Benchmark, Export
from assessment.usecases import access
from assessment.usecases.exports import orders


class ExportSerializer(Serializer):
    state = serializers.CharField(help_text="absent, coming, ready, failed or unavailable.")
    reason = serializers.CharField(allow_blank=True, help_text="Why it is unavailable.")
    url = serializers.URLField(allow_null=True)
    sha256 = serializers.CharField(allow_null=True)


class BenchmarkExport(GenericAPIView[Export]):
    permission_classes = [permissions.AllowAny]
    serializer_class = ExportSerializer

    def get(self, request: Request, slug: str, number: int, kind: str) -> Response:
        """Whether a revealed benchmark's `report` or `archive` is ready, and where it is."""
        benchmark = self._visible(slug, number, kind)
        return self._shown(benchmark, orders.state_of(benchmark, kind))

    def post(self, request: Request, slug: str, number: int, kind: str) -> Response:
        """Have it made, unless it is ready or coming."""
        benchmark = self._visible(slug, number, kind)
        return self._shown(benchmark, orders.order(benchmark, kind))

    def _visible(self, slug: str, number: int, kind: str) -> Benchmark:
        if kind not in Export.KINDS:
            raise Http404
        visible = access.benchmarks(self.request.user)
        return get_object_or_404(visible, challenge__slug=slug, number=number)

    def _shown(self, benchmark: Benchmark, found: orders.State) -> Response:
        path = reverse("export", args=[benchmark.challenge.slug, benchmark.number, found.kind])
        url = self.request.build_absolute_uri(path) if found.export else None
        facts = {"state": found.state, "reason": found.obstacle, "url": url}
        return Response(facts | {"sha256": found.export.sha256 if found.export else None})
