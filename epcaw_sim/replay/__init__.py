"""The log format, its writer and its reader."""
