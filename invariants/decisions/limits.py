"""How far a game is taken to go. What only happens beyond this is cleared."""

SUPPLY = 10**33
COUNT = 10**7
YEARS = 50
# From 2020 on, as a deployment may be older than the run. Fast chains make four blocks a second.
TIMES = (1_600_000_000, 1_800_000_000 + YEARS * 365 * 86_400)
BLOCKS = (1, 10**10)

ASSUMPTIONS = (
    "No amount of a token exceeds 10^33 of its smallest unit.",
    f"No counter goes up more than {COUNT:,} times, and the game ends by 2077.",
    "Calls are well formed, and tokens and pools answer as those in the run do.",
    "A decision is judged on the paths that led to it, and apart from other decisions.",
)
