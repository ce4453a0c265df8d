"""The admin pages, one module a topic. Each lists its own addresses."""
