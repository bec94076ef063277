"""The bucket of saved rolls."""

from typing import NamedTuple

from referee.spec.stockboard.parameters import HALT_DELAY, MAX_SAVED_ROLLS, REFILL
from referee.spec.stockboard.state import Player, Stockboard


class Bucket(NamedTuple):
    """A full bucket has no next refill, and keeps its halts in `delay` until it has one."""

    saved: int
    next_refill: int
    delay: int


def added(bucket: Bucket, rolls: int, next_refill: int) -> Bucket:
    if bucket.saved + rolls >= MAX_SAVED_ROLLS:
        return Bucket(MAX_SAVED_ROLLS, 0, bucket.delay)
    return Bucket(bucket.saved + rolls, next_refill, bucket.delay)


def refilled(bucket: Bucket, now: int) -> Bucket:
    if (bucket.next_refill == 0) | (now < bucket.next_refill):
        return bucket
    rolls = (now - bucket.next_refill) // REFILL + 1
    return added(bucket, rolls, bucket.next_refill + rolls * REFILL)


def spent(bucket: Bucket, now: int) -> Bucket:
    if bucket.saved == MAX_SAVED_ROLLS:
        return Bucket(bucket.saved - 1, now + REFILL + bucket.delay, 0)
    return Bucket(bucket.saved - 1, bucket.next_refill, bucket.delay)


def halted(bucket: Bucket) -> Bucket:
    if bucket.saved == MAX_SAVED_ROLLS:
        return Bucket(bucket.saved, 0, bucket.delay + HALT_DELAY)
    return Bucket(bucket.saved, bucket.next_refill + HALT_DELAY, bucket.delay)


def bucket_of(game: Stockboard, player: Player) -> Bucket:
    return refilled(Bucket(player.saved_rolls, player.next_refill, player.delay), game.now)


def store(player: Player, bucket: Bucket) -> None:
    player.saved_rolls, player.next_refill, player.delay = bucket
