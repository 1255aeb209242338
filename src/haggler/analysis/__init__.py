"""Metrics and statistics over frames. Polars and SciPy are imported only when one of these names is used."""

lazy from haggler.analysis.comparisons import compare
lazy from haggler.analysis.differences import difference, holm
lazy from haggler.analysis.estimates import estimate

__all__ = ["compare", "difference", "estimate", "holm"]
