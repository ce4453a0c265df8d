"""The admin's pages for taking data out and bringing it in."""

from experiments.workbench.sharing import exporting, importing, keys

urlpatterns = [*exporting.urlpatterns, *importing.urlpatterns, *keys.urlpatterns]
