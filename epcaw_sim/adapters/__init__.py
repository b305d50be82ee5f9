"""The text game and the exam in the shapes that Inspect, MCP and TRL expect."""
