"""A buyer and a seller haggle over one product."""
