"""Store the generated network that `cflp demo` shows."""

from itertools import count

from ..data import generate
from .dataset import Dataset
from .store import Store


def store_demo(store: Store, seed: int = 0) -> Dataset:
    """Under the name demo or, if that holds anything else, demo-2 and so on. Nothing is overwritten."""
    network = generate.demo(seed)
    names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    name = next(
        name for name in names if name not in store or store[name].network().fingerprint() == network.fingerprint()
    )
    return store[name] if name in store else store.load(name, network)
