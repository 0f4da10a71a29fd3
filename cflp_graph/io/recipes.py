"""The public datasets of loaders/: where their files are, and how to load them."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from ..data.names import find_name
from ..errors import InputError
from .download import DownloadError, Pinned, default_home, download


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    citation: str
    files: list[dict[str, str]]
    """Each with a `url` (or only a `name`), a `sha256` and the option of `load` that it is `for`."""
    load: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def all() -> list["Recipe"]:
        found = sorted(files("cflp_graph.loaders").iterdir(), key=lambda file: file.name.removesuffix(".toml").lower())
        return [Recipe.read(file) for file in found if file.name.endswith(".toml")]

    @staticmethod
    def read(file: Traversable) -> "Recipe":
        return Recipe(file.name.removesuffix(".toml"), **tomllib.loads(file.read_text(encoding="utf-8")))

    @staticmethod
    def named(name: str) -> "Recipe":
        """A built-in recipe, or the user's own TOML file."""
        if name.endswith(".toml"):
            try:
                return Recipe.read(Path(name))
            except (OSError, ValueError, TypeError) as error:
                raise InputError(f"Cannot read the recipe {name}: {error}") from error
        recipes = {recipe.name: recipe for recipe in Recipe.all()}
        return recipes[find_name(name, recipes, "recipe")]

    def options(self, folder: Path | None) -> dict[str, Any]:
        """The keywords of `Store.load`, with the files fetched, or found under `folder`, and verified."""
        paths: dict[str, list[Path]] = {}
        for file in self.files:
            paths.setdefault(file["for"], []).append(self._found(file, folder) if folder else self._downloaded(file))
        return self.load | {option: found[0] if len(found) == 1 else found for option, found in paths.items()}

    def _downloaded(self, file: dict[str, str]) -> Path:
        if "url" not in file:
            raise InputError(
                f"{self.name} is not published in this format. Name the folder of {_name(file)} with --from."
            )
        pinned = Pinned(file["url"], file["sha256"], default_home() / "downloads" / file["sha256"][:16] / _name(file))
        if not pinned.is_in_place():
            try:
                download([pinned], f"Fetching {self.name}")
            except DownloadError as error:
                raise type(error)(f"{error.message} If you have a copy, name its folder with --from.") from error
        return pinned.target

    def _found(self, file: dict[str, str], folder: Path) -> Path:
        copies = sorted(folder.expanduser().rglob(_name(file)))
        for copy in copies:
            if Pinned(copy, file["sha256"], copy).is_in_place():
                return copy
        if copies:
            raise InputError(f"{copies[0]} does not match the SHA-256 checksum of the recipe {self.name}.")
        raise InputError(f"There is no {_name(file)} under {folder}.")


def _name(file: dict[str, str]) -> str:
    return file.get("name") or unquote(PurePosixPath(file["url"]).name)
