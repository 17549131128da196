"""From corpus files to the token table."""
