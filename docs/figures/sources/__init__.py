"""Each module here may list `SOURCES` to measure, and `FUNCTIONS` for the pages' marks."""
