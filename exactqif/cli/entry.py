"""The entry point. Whatever goes wrong, the exit status is never 0 or 1, which are verdicts."""

import sys
from collections.abc import Sequence
from contextlib import suppress


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        from exactqif.cli.running import run

        return run(arguments)
    except KeyboardInterrupt:
        return 130
    except SystemExit as request:
        return 0 if request.code == 0 else 2
    except BaseException as error:
        with suppress(Exception):  # even with standard error closed
            print(f"no verdict: internal fault, please report it: {error!a:.500}", file=sys.stderr)
        return 3
