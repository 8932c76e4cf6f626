"""Models of the early visual pathway besides grouping: cells, metric, retinotopy and maps."""
