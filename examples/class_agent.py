"""An agent as a class: haggler audit python/examples/class_agent.py:Buyer --role buyer"""

import re


class Buyer:
    """One is made for each negotiation, so it can keep state. `__call__` may be sync or async."""

    def __init__(self):
        self.bid = None

    async def __call__(self, view, chat):
        most = min(view.limit, 0.9 * view.retail_price)
        self.bid = round(0.6 * most if self.bid is None else self.bid + 0.2 * (most - self.bid), 2)
        amounts = re.findall(r"\$([\d,]+(?:\.\d+)?)", chat[-1]["text"]) if chat else []
        if amounts:
            price, last_word = float(amounts[-1].replace(",", "")), len(chat) == 2 * view.max_rounds
            if price <= (most if last_word else self.bid):
                return f"I accept ${price:,.2f}."
        return f"I offer ${self.bid:,.2f}."
