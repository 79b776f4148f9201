import os
from typing import Any

import psycopg


def _one(query: str, *values: object) -> Any:
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        return connection.execute(query, values).fetchone()[0]


def currency_of(shop_id: int) -> str:
    return _one("SELECT currency FROM shops WHERE id = %s", shop_id)


def add_charge(shop_id: int, cents: int, reference: str) -> int:
    query = "INSERT INTO charges (shop_id, cents, processor_ref) VALUES (%s, %s, %s) RETURNING id"
    return _one(query, shop_id, cents, reference)
