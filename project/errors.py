"""The one way to say no to a person. Pages, the API and commands each show it in their own form."""


class Refused(Exception):
    """The request was understood and not carried out. The message says why, and what to do."""


class Conflict(Refused):
    """Somebody else got there first."""
