"""GR clusters: LDA in which a noun is a document and its GR instances are the words."""
