"""Outputs that appear whole or not at all, and never in place of an input."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from .errors import InputError, first_line

PathLike = str | os.PathLike[str]


@contextmanager
def staged(path: PathLike, *inputs: object, folder: bool = False) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` if the block ends well.

    Enter it before the work starts, so that an unwritable output is found at once.
    """
    target = Path(path).expanduser().resolve()
    try:
        if target.exists():
            _check_replaceable(target, path, inputs, folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".yanwai-", dir=target.parent) as stage:
            draft = Path(stage, target.name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error


@contextmanager
def saving_weights(folder: PathLike) -> Iterator[None]:
    """Say in one line that the disk refused them. safetensors and torch each report that with an error of their own."""
    try:
        yield
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"Cannot save the weights in {folder}; is the disk full? {first_line(error)}") from error


def _check_replaceable(target: Path, name: PathLike, inputs: tuple[object, ...], folder: bool) -> None:
    for source in inputs:
        if isinstance(source, str | os.PathLike) and os.path.exists(source) and target.samefile(source):  # noqa: PTH110
            raise InputError(f"{name} is also the input; give the output another name.")
    if folder and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{name} already exists and is not an empty folder; give the output another name.")
    if not folder and not target.is_file():
        raise InputError(f"{name} is not a plain file; give the name of a file to write.")
    if not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {name}: it is read-only. Nothing was changed.")
