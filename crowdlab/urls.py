from django.urls import include, path
from django.views.generic import RedirectView

from crowdlab.health import healthz, metrics, readyz
from experiments.workbench.site import site

urlpatterns = [
    path("", include("experiments.pages.urls")),
    path("api/v1/", include("experiments.api.urls")),
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("admin/", include("experiments.workbench.urls")),
    path("admin/", site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
