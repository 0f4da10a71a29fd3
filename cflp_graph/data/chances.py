"""Check the probabilities that a random graph model is given."""

from ..errors import InputError


def check_chances(**chances: float | None) -> None:
    for name, chance in chances.items():
        if chance is not None and not 0 <= chance <= 1:
            raise InputError(f"--{name} is a probability, from 0 to 1, not {chance}.")
