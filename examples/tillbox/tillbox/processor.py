import os

import httpx


def charge(card_token: str, cents: int, currency: str) -> str:
    """Moves the money, and returns the processor's reference."""
    payment = {"card": card_token, "amount": cents, "currency": currency}
    response = httpx.post(f"{os.environ['PROCESSOR_URL']}/payments", json=payment, timeout=20)
    return response.raise_for_status().json()["reference"]
