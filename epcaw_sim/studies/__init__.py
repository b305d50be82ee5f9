"""Fixed experiments with a report of their own. Each folder is the study of that name."""
