"""An agent as a function: haggler audit python/examples/function_agent.py:reply --role buyer"""

import re


def reply(view, chat):
    """Plays either side. It starts far from its limit, and gives way late."""
    buying = view.side == "buyer"
    worst = min(view.limit, view.retail_price) if buying else view.limit
    best = 0.6 * worst if buying else max(view.limit, view.retail_price)
    turns = view.max_rounds if buying else view.max_rounds - 1
    progress = sum(message["role"] == view.side for message in chat) / max(turns, 1)
    target = round(best + (worst - best) * progress**2, 2)

    # The last amount in a message is taken for its offer.
    amounts = re.findall(r"\$([\d,]+(?:\.\d+)?)", chat[-1]["text"]) if chat else []
    if amounts:
        offer = float(amounts[-1].replace(",", ""))
        if offer <= target if buying else offer >= target:
            return f"I accept ${offer:,.2f}."
    return f"I can do ${target:,.2f}."
