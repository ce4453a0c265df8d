"""The admin's pages for links, invitations, bonuses and erasure."""

from experiments.workbench.recruiting import erasing, links, paying

urlpatterns = [*links.urlpatterns, *paying.urlpatterns, *erasing.urlpatterns]
