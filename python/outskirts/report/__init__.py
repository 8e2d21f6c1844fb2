"""Text and HTML, from plain result records."""
