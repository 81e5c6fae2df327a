from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

admin.site.site_header = admin.site.site_title = "CAFA platform"
admin.site.index_title = "All records"
admin.site.index_template = "admin/desks.html"
# One login page, with one limit on attempts.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

handler500 = "assessment.views.refusals.server_error"

urlpatterns = [
    path("", include("assessment.views.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("assessment.api.urls")),
    path("api/v1/", include("predictors.api")),
    path("", include("predictors.views")),
    path("", include("predictors.image_views")),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
]
