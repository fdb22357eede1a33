"""What the handler of a link promises besides, where the link can carry a marker."""


class FindsByMarker:
    """Its `find` never gives what another attempt made, so the sweep may remove what it finds.

    Any other link is known by its ends, and a later search would find its successor.
    """
