"""Private. The epcaw command."""
