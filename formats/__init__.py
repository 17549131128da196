"""The files that both stages read: tables, the manifest, word lists and WordNet."""
