"""Panels, completion codes and pay."""
