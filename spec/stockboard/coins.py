"""Coins, which the bank mints and burns and which never leave the game."""

from referee.spec.stockboard.state import Game, Player


def coins_of(game: Game, player: Player) -> int:
    return player.cash + player.credit // game.conventions.credit_scale


def mint(game: Game, player: Player, amount: int) -> None:
    player.cash += amount
    game.current.minted += amount


def burn(game: Game, player: Player, amount: int) -> None:
    player.cash -= amount
    game.current.burned += amount
