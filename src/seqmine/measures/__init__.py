"""Ways to compare two sequences: a declaration and a kernel for each."""
