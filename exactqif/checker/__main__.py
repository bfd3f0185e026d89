"""Usage: python CHECKER FILE_OR_FOLDER...   Exit status: 0 accepted, 1 rejected, 2 bad input, 3 no verdict."""

import sys
from pathlib import Path

from exactqif.checker.claims import check_bytes
from exactqif.checker.errors import Oversized, Rejected, require_within


def outcome(path: Path) -> tuple[int, str]:
    try:
        require_within("bytes", path.stat().st_size)
        return 0, f"accepted: {check_bytes(path.read_bytes())}"
    except Rejected as error:
        return 1, f"rejected: {error}"
    except (OSError, Oversized) as error:
        return 2, f"bad input: {error}"
    except Exception as error:
        return 3, f"no verdict: {error!r}"


def main(arguments: list[str]) -> int:
    statuses = set()
    for given in map(Path, arguments):
        for path in sorted(given.rglob("*.json")) or [given]:
            status, message = outcome(path)
            print(f"{path}: {message}".encode("unicode_escape").decode().replace("\\\\", "\\"))
            statuses.add(status)
    if not statuses:
        print("usage: python CHECKER FILE_OR_FOLDER...", file=sys.stderr)
    return next((status for status in (2, 1, 3, 0) if status in statuses), 2)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except Exception:
        sys.exit(3)  # Python's own status for a crash is 1, which means "rejected"
