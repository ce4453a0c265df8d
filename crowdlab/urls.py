from django.urls import include, path
from django.views.generic import RedirectView

from crowdlab.health import healthz
from experiments.workbench.site import site

urlpatterns = [
    path("", include("experiments.pages.urls")),
    path("api/v1/", include("experiments.api.urls")),
    path("healthz", healthz),
    path("admin/", include("experiments.workbench.urls")),
    path("admin/", site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
