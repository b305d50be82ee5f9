"""Teams assembled from the parts in planning."""
