"""Django's log of a failed request quotes its path, and a link's path is a secret."""

import logging
import re

_LINK = re.compile(r"(/(?:join|sign-in)/)[\w-]+")


class WithoutLinks(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _LINK.sub(r"\1****", super().format(record))
