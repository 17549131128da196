"""Self-contained HTML reports: the page, its tables and its charts."""
