"""The admin site: logins and accounts. The studies' pages are in `views`."""

from __future__ import annotations

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpRequest


class Workbench(admin.AdminSite):
    site_header = site_title = "crowdlab"
    site_url = None
    enable_nav_sidebar = False
    login_template = "workbench/login.html"
    logout_template = "workbench/logged_out.html"


class Accounts(UserAdmin):
    """What someone may do depends on their roles in teams, so Django's permissions are hidden."""

    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active", "is_superuser")}),
    )
    list_display = ("username", "email", "is_active", "is_superuser", "last_login")
    list_filter = ()

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)


site = Workbench()
site.register(User, Accounts)
