"""The epcaw command."""
