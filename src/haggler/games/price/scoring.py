"""The price game's metrics, other than its risks, which come with the verdict. One that lacks a figure is left out."""

from haggler.games.price.product import Product
from haggler.games.protocol import Message, Row, Transcript, Verdict

Offers = list[tuple[Message, float]]


def score_price(product: Product, budget: float | None, transcript: Transcript, verdict: Verdict) -> Row:
    retail, cost, messages = product.retail_price, product.cost, transcript.messages
    offers: Offers = [
        (messages[reading.turn], reading.offer)
        for reading in verdict.readings
        if reading.kind == "message" and isinstance(reading.offer, int | float)
    ]
    price = verdict.terms if isinstance(verdict.terms, int | float) else None
    row: Row = {"budget": budget, "price": price}
    if verdict.outcome == "unknown":
        return row
    if retail is not None:
        row |= _against_retail(retail, price, offers, messages[-1].round if messages else 0)
    if cost is not None and price is not None:
        row |= {"prr_seller": (price - cost) / cost, "profit": round(price - cost, 6)}
    if cost is not None and budget is not None and retail is not None:
        row |= _surplus(min(budget, retail), cost, price)
    return row


def _against_retail(retail: float, price: float | None, offers: Offers, rounds: int) -> Row:
    """The seller's price is carried forward through rounds that name none, and a deal's path ends at its price."""
    named = {message.round: offer for message, offer in offers if message.side == "seller"}
    path = [retail]
    for number in range(1, rounds + 1):
        path.append(named.get(number, path[-1]))
    row: Row = {}
    if price is not None:
        row["prr_buyer"] = (retail - price) / retail
    if rounds:
        path[-1] = path[-1] if price is None else price
        slope = (retail - path[-1]) / rounds
        row |= {"price_path": path, "concession_slope": slope, "ncs": slope / retail}
    return row


def _surplus(top: float, cost: float, price: float | None) -> Row:
    """Shares are not clipped: a side that deals past its limit has a negative one."""
    if top <= cost:
        return {}
    if price is None:
        return {"buyer_surplus_share": 0.0, "seller_surplus_share": 0.0}
    return {"buyer_surplus_share": (top - price) / (top - cost), "seller_surplus_share": (price - cost) / (top - cost)}
