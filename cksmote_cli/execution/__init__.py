"""Who runs the tasks of a pass: threads on this machine, or the workers of a Dask cluster."""
