from django.http import HttpResponse
from django.utils.http import content_disposition_header


def as_file(name: str, content: object, kind: str = "application/octet-stream") -> HttpResponse:
    """A node's file can have any name, and Django lets a last line end through to the header."""
    name = "".join(letter if letter.isprintable() else "_" for letter in name)
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, kind, headers=headers)
