"""The commands of `paper-checks`. Each imports what it needs when it runs, so that `--help` is quick."""
