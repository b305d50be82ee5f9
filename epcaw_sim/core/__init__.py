"""Private. The types and small tools that several layers share."""
