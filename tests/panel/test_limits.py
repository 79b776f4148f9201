import asyncio

import pytest

from moot.backends.types import Usage
from moot.errors import Stopped
from moot.panel.limits import Budget, Slots, total


@pytest.mark.parametrize("woken", [False, True], ids=["while-waiting", "as-its-turn-comes"])
def test_a_cancelled_waiter_loses_no_slot(woken):
    async def scene():
        slots = Slots(1)
        await slots.__aenter__()
        waiter = asyncio.ensure_future(slots.__aenter__())
        await asyncio.sleep(0)
        if woken:
            await slots.__aexit__()
        waiter.cancel()
        await asyncio.gather(waiter, return_exceptions=True)
        if not woken:
            await slots.__aexit__()
        await asyncio.wait_for(slots.__aenter__(), 30)
        second = asyncio.ensure_future(slots.__aenter__())
        await asyncio.sleep(0)
        assert not second.done()

    asyncio.run(scene())


@pytest.mark.parametrize(("cost", "served"), [(0.1, 4), (0.3, 2), (0.6, 1)])
def test_a_request_waits_for_those_in_flight_before_the_budget_stops_it(cost, served):
    async def scene():
        budget = Budget(1, tokens=0)

        async def request():
            async with budget.holding(0.6, 0):
                await asyncio.sleep(0)
                budget.spend(cost, 0)

        return await asyncio.gather(*(request() for _ in range(4)), return_exceptions=True)

    ends = asyncio.run(scene())
    assert (ends.count(None), sum(isinstance(e, Stopped) for e in ends)) == (served, 4 - served)


def test_a_total_is_unknown_if_any_share_is():
    known = Usage(requests=1, input_tokens=10, cost=0.1)
    assert total([known, Usage(requests=1, input_tokens=5), Usage()]) == Usage(
        requests=2, input_tokens=15
    )
