"""`python -m yanwai`, which is also how `torchrun` and `accelerate launch` start it."""

from .cli.app import main

main()
