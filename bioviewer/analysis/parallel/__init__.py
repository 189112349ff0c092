"""Where work runs: on threads, in worker processes, or on a Dask cluster."""
