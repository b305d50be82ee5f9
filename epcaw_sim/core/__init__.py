"""The types that several layers share."""
