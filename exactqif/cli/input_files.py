"""The files that a command line names as its inputs."""

import os
from argparse import Namespace

from exactqif.errors import BadInput

_OUTPUT_FLAGS = {"output": "-o", "plot": "--plot", "csv": "--csv"}


def input_files(options: Namespace) -> list[str]:
    given = [value for name, value in vars(options).items() if name not in ("command", *_OUTPUT_FLAGS)]
    words = [word for value in given for word in (value if isinstance(value, list) else [value])]
    return list(dict.fromkeys(word for word in words if isinstance(word, str) and os.path.isfile(word)))


def require_no_overwrite(options: Namespace) -> None:
    for name, flag in _OUTPUT_FLAGS.items():
        output = getattr(options, name, None)
        if output and os.path.isfile(output) and any(os.path.samefile(path, output) for path in input_files(options)):
            raise BadInput(f"{output} is also an input, and would be overwritten; give {flag} another name")
