"""What every other layer shares: errors, the clock, squares, words and stored state."""
