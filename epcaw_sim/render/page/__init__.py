"""A replay as one HTML file. Python works out all that it says, and its script only draws."""
