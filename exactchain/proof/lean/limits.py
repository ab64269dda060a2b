"""The largest proofs that are exported. docs/lean.md gives Lean's time and memory at these limits."""

from exactchain.errors import ModelError
from exactchain.linalg.equations import Rows

MOST_STATES = 10_000
MOST_MOVES = 40_000
MOST_DIGITS = 10_000  # of the common denominator of the states' values
MOST_WORK = 20_000_000  # the moves times those digits
_STATIONARY_SHARE = 5  # its flows are checked all at once, so it gets a fifth of the states and moves

_INSTEAD = "A certificate (.json) can be far larger, and `exactchain verify` checks it"


def check_size(states: int, rows: Rows, *, stationary: bool) -> None:
    """Refuse a model that has too many states or moves."""
    share, where = (_STATIONARY_SHARE, " for a stationary distribution") if stationary else (1, "")
    for noun, size, most in (("states", states, MOST_STATES), ("moves", rows.entry_count, MOST_MOVES)):
        if size > most // share:
            raise _past(f"{most // share:,} {noun}{where}, and this model has {size:,}")


def check_length(number: int, rows: Rows) -> None:
    """Refuse a proof that would have to compute with this number at every move."""
    moves, digits = rows.entry_count, abs(number).bit_length() * 30103 // 100_000
    most = min(MOST_DIGITS, MOST_WORK // max(1, moves))
    if digits > most:
        raise _past(
            f"numbers of {most:,} digits for a model of {moves:,} moves, and this needs {digits:,} or more"
        )


def _past(limit: str) -> ModelError:
    return ModelError(f"a Lean proof is limited to {limit}. {_INSTEAD}")
