"""Each module draws one part of the screen from a Scene."""
