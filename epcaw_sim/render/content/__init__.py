"""What each panel says, as plain data. The window and the page both draw it, and add no words."""
