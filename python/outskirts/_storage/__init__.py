"""Saved models: the container, the classes that a file may name, and the migrations."""
