"""A researcher's own API keys."""

from __future__ import annotations

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.studies.keys import create_key
from experiments.workbench.access import page, user_of
from experiments.workbench.forms.simple import Form


class KeyForm(Form):
    name = forms.CharField(label="What it is for", max_length=100)


def keys(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if revoked := request.POST.get("revoke"):
        user.api_keys.filter(prefix=revoked[:20].replace("\0", "")).delete()
        messages.success(request, "The key no longer works.")
        return redirect("api-keys")
    form, secret = KeyForm(request.POST or None), ""
    if form.is_valid():
        form, secret = KeyForm(), create_key(user=user, name=form.cleaned_data["name"])
    context = {"form": form, "secret": secret, "keys": user.api_keys.order_by("pk")}
    return render(request, "workbench/sharing/keys.html", context)


urlpatterns = [page("keys/", keys, "api-keys")]
