"""The `outskirts` command. Each subcommand's file has `add_parser` and `run`."""

from .dispatch import main

__all__ = ["main"]
