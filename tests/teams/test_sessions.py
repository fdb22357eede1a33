from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core import signing


def test_a_session_is_not_readable_in_the_database(db):
    session = SessionStore()
    session["key"] = "planted"
    session.save()
    assert SessionStore(session.session_key)["key"] == "planted"

    class Raw:
        loads = staticmethod(bytes)

    stored = Session.objects.get().session_data
    assert b"planted" not in signing.loads(stored, salt=session.key_salt, serializer=Raw)
