"""Log lines that are safe to share."""

import logging
import re

_TOKEN = re.compile(r"(/(?:p|join|v1/participants)/|invitation=)[\w-]{16,}")


class TokenFreeFormatter(logging.Formatter):
    """Blanks the secret in a participant's or an invitation's address."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub(r"\1…", super().format(record))
