"""Lets many reads wait for what they lack, so that it can be fetched together."""

from collections.abc import Callable, Iterable

Read = Callable[[], object]


class Deferred(Exception):
    """A read is to be made again, once what it lacks has been fetched."""


def deferred_among(reads: Iterable[Read]) -> list[Read]:
    waiting = []
    for read in reads:
        try:
            read()
        except Deferred:
            waiting.append(read)
    return waiting
