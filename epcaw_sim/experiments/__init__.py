"""Episodes, evaluation, studies, statistics and reports."""
