"""Wire formats: how a request is written for one kind of endpoint, and how its reply is read."""
