"""The three ways in which a check can end without accepting, and the limits on size."""

import os

LIMITS = {"bytes": 256 * 2**20, "cells": 4_000_000, "digits": 200_000, "exponent": 100_000, "nesting": 40}
LIMITS["bits"] = 8 * 10**9


class CheckError(Exception):
    """The certificate was not accepted."""


class Rejected(CheckError):
    """The certificate breaks the named condition, so it establishes nothing."""

    def __init__(self, condition: str, reason: str) -> None:
        super().__init__(condition, reason)
        self.condition, self.reason = condition, reason

    def __str__(self) -> str:
        return f"condition {self.condition} fails: {self.reason}"


class Undecided(CheckError):
    """This checker cannot judge the certificate."""


class Oversized(CheckError):
    """The certificate is past a limit on size."""


def require(holds: bool, condition: str, reason: str) -> None:
    if not holds:
        raise Rejected(condition, reason)


def require_within(name: str, amount: int) -> None:
    variable = f"EXACTQIF_MAX_{name.upper()}"
    setting = os.environ.get(variable, "")
    limit = int(setting) if setting.isascii() and setting.isdigit() else LIMITS[name]
    if amount > limit:
        raise Oversized(f"the certificate is past the limit of {limit:,} on {name}; set {variable} to raise it")
