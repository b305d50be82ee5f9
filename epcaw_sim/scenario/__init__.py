"""Files in, one validated Scenario out."""
