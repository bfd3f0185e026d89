"""The independent checker. It uses the standard library alone, and imports nothing else of exactqif."""

from exactqif.checker.claims import check_bytes, check_document
from exactqif.checker.errors import CheckError, Oversized, Rejected, Undecided
from exactqif.checker.shapes import parsed_json

__all__ = ["CheckError", "Oversized", "Rejected", "Undecided", "check_bytes", "check_document", "parsed_json"]
