"""Immutable values: numbers, channels, priors, mechanisms, queries and lazy pipelines."""
