"""The one error that a user can put right."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class InputError(ValueError):
    """A mistake in what the user gave. The message is one line that names the cause and the cure."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, and cut long lists and long names short."""
    shown = [repr(str(name)[:40]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def first_line(error: BaseException) -> str:
    """Give the gist of another library's error."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}: run pip install ".[{extra}]" in a clone of yanwai.') from error
