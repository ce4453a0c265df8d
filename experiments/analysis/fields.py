"""A column for bulky data that is only ever read whole."""

from __future__ import annotations

import json
import zlib
from typing import Any

from django.db import models


class PackedField(models.Field):
    """Compressed JSON. Unlike PostgreSQL's own JSON it keeps the order of keys and every float."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> bytes | None:
        if value is None or isinstance(value, bytes):
            return value
        return pack(value)

    def from_db_value(self, value: bytes | None, *arguments: Any) -> Any:
        return None if value is None else json.loads(zlib.decompress(value))


def pack(value: Any) -> bytes:
    """The stored form. Packing before a transaction begins keeps the transaction short."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)
