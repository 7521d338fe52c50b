"""Progress on standard error, and only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def progress_bar(description: str, total: int | None, unit: str = "rows", *, show: bool = True) -> tqdm:
    """A bar that shows only once the work has taken a moment."""
    hidden = not (show and on_terminal())
    return tqdm(desc=description, total=total, unit=f" {unit}", disable=hidden, delay=0.5, leave=False)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back the bars and reports of loading and saving weights."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)
