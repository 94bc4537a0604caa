"""Models that price sequences in bits: one interface, the built-in models, and combinators."""
