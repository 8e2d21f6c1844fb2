"""Decides what context a training table has, and fits a transform for each part of it.

`casting` finds the clock, the keys and the texts. `readings`, `activities`, `peers` and `texts`
then offer every feature that they could give, and `selection` keeps those that have a use.
"""
