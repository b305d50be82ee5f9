"""Evidence and rates in words, and what follows from them. The game and the exam share these."""
