"""AWS's refusals, in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from nodes.drivers.contract import DriverError

ABSENT = re.compile(r".*NotFound|NoSuchEntity|InvalidPlacementGroup\.Unknown")
# The first pattern that fits a code gives the words, and whether to try again.
MEANINGS = [
    (r"RequestLimitExceeded|Throttling.*|.*RateExceeded", "AWS asks for fewer requests", True),
    (r"Insufficient.*Capacity", "AWS has no room for it now", True),
    (r".*Limit(Exceeded)?|MaxIOPS.*", "A quota of the AWS account is used up", False),
    (
        r"AuthFailure|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|UnrecognizedClient.*",
        "AWS does not accept the credentials",
        False,
    ),
    (r"UnauthorizedOperation|AccessDenied.*", "The credentials do not allow it", False),
    (r"InvalidAMIID\..*", "AWS has no such image in this region", False),
    (r"DependencyViolation|DeleteConflict|.*InUse", "It is still in use", True),
    (r"Incorrect.*State|Gateway\.NotAttached|ConcurrentModification", "It is not ready", True),
    (r"InvalidPermission\.Duplicate", "The rule exists already", True),
    (r".*\.Duplicate|.*AlreadyExists", "It exists already, and is not this stack's", False),
    (ABSENT.pattern, "AWS does not show something that it needs", True),
]
# IAM's new things reach EC2, and IAM's own checks, some seconds late, under general codes.
# So does the news that a server has let go of its interface.
LATE = re.compile(r"Invalid IAM Instance Profile|Invalid principal in policy|is currently in use")


class AwsError(DriverError):
    def __init__(self, code: str, message: str, *, passing: bool = False) -> None:
        super().__init__(message, passing=passing)
        self.code = code


def refusal(operation: str, code: str, message: str, status: int) -> AwsError:
    words, passing = next(
        ((words, passing) for codes, words, passing in MEANINGS if re.fullmatch(codes, code)),
        ("AWS has a fault", True) if status >= 500 else ("AWS refused", bool(LATE.search(message))),
    )
    said = message.partition("Encoded authorization failure")[0].strip(" .")[:500]
    return AwsError(code, f"{words}: {said} ({code}, from {operation}).", passing=passing)


def not_shown(what: str) -> AwsError:
    return AwsError("NotFound", f"AWS does not show {what}.", passing=True)


def not_yet(message: str) -> AwsError:
    return AwsError("IncorrectState", message, passing=True)


@contextmanager
def unless_absent(*other_codes: str) -> Iterator[None]:
    """Leaves the block quietly if AWS has no such thing, or answers with one of the codes."""
    try:
        yield
    except AwsError as error:
        if not (ABSENT.fullmatch(error.code) or error.code in other_codes):
            raise


@contextmanager
def unless(code: str) -> Iterator[None]:
    try:
        yield
    except AwsError as error:
        if error.code != code:
            raise
