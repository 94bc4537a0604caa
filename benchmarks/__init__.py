"""Speed beside the fastest other tools. Run `python -m benchmarks --help`."""
