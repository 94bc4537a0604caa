"""The one container, `Sequences`, and its parts."""
