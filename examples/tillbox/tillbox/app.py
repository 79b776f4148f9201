from flask import Flask, request

from tillbox import db, processor
from tillbox.cache import TTLCache

app = Flask(__name__)
currencies = TTLCache(seconds=300)


@app.post("/shops/<int:shop_id>/charges")
def create_charge(shop_id: int) -> tuple[dict[str, int], int]:
    body = request.get_json()
    currency = currencies.get_or_set(shop_id, lambda: db.currency_of(shop_id))
    reference = processor.charge(body["card_token"], body["cents"], currency)
    return {"id": db.add_charge(shop_id, body["cents"], reference)}, 201
