"""`?format=csv` for answers that hold a table."""

from collections.abc import Mapping
from typing import Any

from django.utils.http import content_disposition_header
from rest_framework import renderers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assessment.figures.chart import file_stem
from assessment.figures.tables import csv_text
from assessment.scoring.terms.aspects import aspect_label


class CsvRenderer(renderers.BaseRenderer):
    """The answer's `results`, or the list that it is. A list in a row becomes numbered columns."""

    media_type, format = "text/csv", "csv"

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> str:
        table = data.get("results", [data]) if isinstance(data, dict) else data
        about = getattr((renderer_context or {}).get("view"), "about", {})
        return csv_text(
            {**row, **{k: v for k, v in about.items() if k not in row}} for row in table
        )


class TableView(APIView):
    renderer_classes = [renderers.JSONRenderer, CsvRenderer]
    about: Mapping[str, object] = {}  # what the table is of, for its last columns and its name

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        if request.query_params.get("format") == "csv" and request.resolver_match:
            table = str(request.resolver_match.url_name).removeprefix("api-")
            self.about = self.about or {"challenge": kwargs.get("slug", "")}
            name = file_stem(*(aspect_label(str(part)) for part in self.about.values()), table)
            response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.csv"))
        return super().finalize_response(request, response, *args, **kwargs)
