"""The researchers' admin."""
