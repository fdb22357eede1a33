"""A call that comes again with its client's token gets the first answer."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from stacks.cloudformation.caller import Fields, id_in
from stacks.cloudformation.errors import Fault
from stacks.cloudformation.models import AccessKey, Receipt
from stacks.models import DELETED, Stack

TOKENS = ("ClientRequestToken", "ClientToken")
KEPT = timedelta(days=1)
ABANDONED_AFTER = timedelta(minutes=2)


def once(key: AccessKey, action: str, given: Fields, call: Callable[[], Fields]) -> Fields:
    """A token holds for one stack, so a pipeline may give all its stacks the same."""
    token = {name: given[name] for name in TOKENS if given.get(name)}
    if not token:
        return call()
    _forget_the_old()
    own_id, digest = _digest(key.id, token, given.get("StackName")), _digest(action, given)
    receipt, first = Receipt.objects.get_or_create(id=own_id, defaults={"digest": digest})
    if not first and _is_spent(receipt):
        Receipt.objects.filter(id=own_id, created_at=receipt.created_at).delete()
        return once(key, action, given, call)
    if receipt.digest != digest:
        raise Fault("TokenAlreadyExistsException", "The token was used for another call.")
    if first:
        try:
            receipt.answer = call()
        except Exception:
            receipt.delete()
            raise
        receipt.save()
    if receipt.answer is None:  # AWS's clients try again by themselves after this code.
        raise Fault("Throttling", "The first call with this token is still being answered.")
    return dict(receipt.answer)


def _forget_the_old() -> None:
    now = timezone.now()
    abandoned = Q(answer__isnull=True, created_at__lt=now - ABANDONED_AFTER)
    Receipt.objects.filter(Q(created_at__lt=now - KEPT) | abandoned).delete()


def _is_spent(receipt: Receipt) -> bool:
    """Its answer would say that a stack is being made which has since been deleted."""
    stack_id = id_in((receipt.answer or {}).get("StackId", ""))
    return stack_id is not None and Stack.objects.filter(id=stack_id, status=DELETED).exists()


def _digest(*parts: object) -> str:
    """Keyed, because a call may hold secrets."""
    return salted_hmac("receipt", repr(parts), algorithm="sha256").hexdigest()
