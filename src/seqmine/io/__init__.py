"""Reading and writing: a file per format."""
