"""`python -m seqmine` is the `seqmine` command."""

from seqmine.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
