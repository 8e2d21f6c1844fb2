"""One class for each kind of feature. A transform may yield several columns, and hold state."""
