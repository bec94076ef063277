"""Coins, which the bank mints and burns and which never leave the game."""

from referee.spec.stockboard.state import Player, Stockboard


def coins_of(game: Stockboard, player: Player) -> int:
    return player.cash + player.credit // game.conventions.credit_scale


def mint(game: Stockboard, player: Player, amount: int) -> None:
    player.cash += amount
    game.current.minted += amount


def burn(game: Stockboard, player: Player, amount: int) -> None:
    player.cash -= amount
    game.current.burned += amount
