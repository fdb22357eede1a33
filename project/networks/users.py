from django.contrib.auth.models import User

from project.errors import Refused


def named(username: str) -> User:
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise Refused(f'There is no active user "{username}".')
