"""From any parser's arcs to one inventory of grammatical relations."""
