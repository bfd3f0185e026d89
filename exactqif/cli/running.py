"""One run of a command: its limits, its notes, and the status for each way in which it can end."""

import os
import signal
import warnings
from argparse import Namespace
from collections.abc import Sequence

from exactqif import limits
from exactqif.cli import terminal
from exactqif.cli.arguments import parser
from exactqif.cli.input_files import input_files
from exactqif.cli.status import BAD_INPUT, NO_VERDICT
from exactqif.cli.timeout import within
from exactqif.errors import BadInput, Mismatch, NoVerdict


def run(arguments: Sequence[str] | None) -> int:
    if arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Python's own handler would wait for a native call to return.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    terminal.prepare_streams()
    options = parser().parse_args(arguments)
    earlier = dict(os.environ)
    os.environ.update({limits.variable(name): value for name, value in options.limit or []})
    try:
        return _reported(options) if options.timeout is None else within(options.timeout, lambda: _reported(options))
    finally:
        for name in set(os.environ) - set(earlier):
            del os.environ[name]
        os.environ.update(earlier)


def _reported(options: Namespace) -> int:
    with warnings.catch_warnings(), terminal.progress_display():
        terminal.show_input_notes()
        try:
            status: int = options.run(options)
            return status
        except BadInput as error:
            # A mismatch is found after reading, where the names of the files are no longer known.
            files = input_files(options) if isinstance(error, Mismatch) else []
            terminal.note(f"bad input: {', '.join(files)}: {error}" if files else f"bad input: {error}")
            return BAD_INPUT
        except NoVerdict as error:
            terminal.note(f"no verdict: {error}")
        except MemoryError:
            terminal.note("no verdict: out of memory")
        return NO_VERDICT
