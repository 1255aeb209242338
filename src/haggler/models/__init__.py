"""Language models behind one protocol, with their retries, pacing and prices."""
