"""What verbs return, and how it is shown."""
