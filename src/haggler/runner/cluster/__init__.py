"""Model requests sent to the workers of a Dask cluster. Play, the store, rates and the cap stay at the driver."""

from haggler.runner.cluster.driver import Cluster, moving

__all__ = ["Cluster", "moving"]
