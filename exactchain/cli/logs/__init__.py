"""`exactchain audit --values` for a log or a file of results, which may hold many properties and constants."""
