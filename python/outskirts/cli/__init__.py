"""The `outskirts` command. Each subcommand's file has `add_options` and `run`."""

from outskirts.cli.dispatch import main

__all__ = ["main"]
