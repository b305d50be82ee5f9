"""The warehouse as turns and tools, for agents that read and write."""
