import csv
import io
from datetime import UTC, datetime

import pytest

from tests.fixtures.yard import Yard


def downloaded(admin, query=""):
    text = admin.client.get(f"/n/test/audit/?format=csv&{query}").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    ("query", "targets"),
    [
        ("", ["db", "web"]),
        ("actor=ADA", ["web"]),
        ("action=node.", ["db"]),
        ("text=100%25", ["db"]),
        ("text=we", ["web"]),
        ("since=2020-03-02", ["db"]),
        ("until=2020-03-01", ["web"]),
        ("since=0001-01-01&until=9999-12-31&actor=ada&action=node", []),
    ],
)
def test_the_page_and_the_download_take_the_same_filters(yard, admin, query, targets):
    records = yard.network.audit_records
    records.create(actor="ada", action="stack.deploy", target="web", detail="1000")
    records.update(at=datetime(2020, 3, 1, 23, 59, 59, tzinfo=UTC))
    records.create(actor="bob", action="node.stop", target="db", detail="100% full")
    Yard("other").access.audit("node.stop", "web")
    admin.get(f"audit/?{query}")
    assert [record.target for record in admin.response.context["page"]] == targets
    assert [row["target"] for row in downloaded(admin, query)] == targets


def test_a_wrong_date_is_named(admin):
    assert "Enter a valid date" in admin.get("audit/?since=soon&format=csv")
    assert "before the first day" in admin.get("audit/?since=2020-01-02&until=2020-01-01")
    assert "No record matches" not in admin.text


def test_cells_stay_text(yard, admin):
    risky, plain = ["=1+1", " +1", "-1", "@A1", "\t1", "007", "1e5"], ['é, "a"\nb', "web"]
    for detail in reversed(risky + plain):
        yard.access.audit("note", "x", detail)
    assert [row["detail"] for row in downloaded(admin)] == [f"'{x}" for x in risky] + plain


def test_a_long_target_is_kept_whole(yard, admin):
    yard.access.audit("note", "x" * 300)
    yard.network.audit_records.get().full_clean()  # PostgreSQL enforces lengths; SQLite does not.
    assert downloaded(admin)[0]["target"] == "x" * 300
