"""Reading and writing files: text, settings, versions and outputs."""
