"""Finding what recurs in a collection: patterns, rules, episodes, contrasts and pathways."""
