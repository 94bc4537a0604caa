"""seqmine."""
