"""The Solidity that ships with Referee: reference games and the harness's own fixtures."""

from pathlib import Path

ROOT = Path(__file__).parent
