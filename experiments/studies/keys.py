"""Personal API keys. A key acts as its user, with that user's roles."""

from __future__ import annotations

import hashlib
import secrets

from django.contrib.auth.models import User

from experiments.studies.models import ApiKey


def create_key(*, user: User, name: str) -> str:
    """The secret of a new key. It cannot be shown again."""
    secret = f"crowdlab_{secrets.token_urlsafe(32)}"
    ApiKey.objects.create(user=user, name=name, prefix=secret[:17], digest=digest_of(secret))
    return secret


def find_key(secret: str) -> ApiKey | None:
    keys = ApiKey.objects.filter(user__is_active=True).select_related("user")
    return keys.filter(digest=digest_of(secret)).first()


def digest_of(secret: str) -> str:
    """What is stored of a secret. It is random and long, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
