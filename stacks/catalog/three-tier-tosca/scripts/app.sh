#!/bin/sh
cat >/srv/app/app.py <<'END'
from html import escape
from pathlib import Path
from urllib.request import urlopen

def page(request, begin):
    title, database = (Path("/srv/app", name).read_text() for name in ("title", "database"))
    row = urlopen(database, timeout=5).read().decode()
    begin("200 OK", [("Content-Type", "text/html; charset=utf-8")])
    return [f"<h1>{escape(title)}</h1><p>{escape(row)}</p>".encode()]
END
