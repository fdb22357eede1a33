#!/bin/sh
python3 - <<'END'
import os, sqlite3

with sqlite3.connect(f"/srv/data/{os.environ['database']}.db") as database:
    database.execute("CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, text TEXT)")
    database.execute("REPLACE INTO messages VALUES (1, ?)", [os.environ["message"]])
END
