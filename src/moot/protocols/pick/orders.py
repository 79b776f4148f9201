"""The orders in which judges see the options, and which more are needed to rule order out."""

from collections.abc import Sequence
from itertools import permutations

Order = tuple[str, ...]


def first_orders(base: Order) -> tuple[Order, Order, Order]:
    return base, base[::-1], (*base[1:], base[0])


def order_proof(leader: str, orders: Sequence[Order]) -> bool:
    """Whether these show the leader in two positions, and both before and after each rival."""
    if len({order.index(leader) for order in orders}) < 2:
        return False
    rivals = (name for name in orders[0] if name != leader)
    return all(len({o.index(leader) < o.index(rival) for o in orders}) == 2 for rival in rivals)


def further_judges(leader: str, chose_it: Sequence[tuple[str, Order]]) -> tuple[str, list[Order]]:
    """The model to ask again, and the fewest orders to ask it in. `chose_it` is (model, order)."""
    by_model: dict[str, list[Order]] = {}
    for model, order in chose_it:
        by_model.setdefault(model, []).append(order)
    needs = {model: _missing(leader, orders) for model, orders in by_model.items()}
    return min(needs.items(), key=lambda need: len(need[1]))


def _missing(leader: str, shown: Sequence[Order]) -> list[Order]:
    if order_proof(leader, shown):
        return []
    for order in permutations(shown[0][::-1]):
        if order_proof(leader, [*shown, order]):
            return [order]
    # One ballot with the leader in the exact middle: swapping all rivals leaves it there.
    rivals = tuple(name for name in shown[0] if name != leader)
    return [(leader, *rivals), (*rivals, leader)]
