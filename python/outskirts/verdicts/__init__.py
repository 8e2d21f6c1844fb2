"""Reviewers' verdicts on disk, and the rows that they belong to."""
