"""An authenticator app that shares no code with the server's check."""

import time
from base64 import b32decode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


def code_for(key, ahead=0):
    return TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time() + ahead).decode()
