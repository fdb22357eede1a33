"""Keeps a flood from one address from costing the other nodes their signals."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol

from project.networks.throttle import Allowance

MOST_CONNECTIONS = 500
calls = Allowance(1200)
"""For one secret from one address, which a whole group behind a NAT may share."""
misses = Allowance(60)
"""For one address. Past it, its calls take the slow lane, where a right secret still works."""
slow_lane = ThreadPoolExecutor(1, "signals-slow-lane")


class Connection(H11Protocol):
    """A full listener drops the oldest connection of the address that holds the most.

    uvicorn's own limit would turn away the newcomer, for as long as anybody kept it full.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.since = self.loop.time()
        if len(self.connections) > MOST_CONNECTIONS:
            every = cast(set[Connection], self.connections)
            held = Counter(each.address for each in every)
            dropped = max(every, key=lambda each: (held[each.address], -each.since))
            every.remove(dropped)
            dropped.transport.abort()

    @property
    def address(self) -> str:
        return self.client[0] if self.client else ""
