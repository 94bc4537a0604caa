"""The public functions: each reads its input, checks its options, calls below and wraps a `Result`."""
