"""Methods for choice questions."""
