"""What each panel says, as plain data. The window and the page draw it, and add only labels."""
