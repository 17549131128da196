"""The corpus side of compositionality: word spaces, Brown clusters, and features of phrases."""
