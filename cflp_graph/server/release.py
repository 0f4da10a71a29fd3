"""A pinned release of Neo4j Community, and how its jars get onto this machine."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..errors import ServerError, UnavailableError
from ..io.download import DownloadError, Pinned, download
from ..messages import note


@dataclass(frozen=True)
class Release:
    version: str
    main_class: str
    java_versions: tuple[int, ...]
    manifest: Path
    """Lines of a path in the Maven layout and its SHA-256, as tools/pin_jars.py writes them."""
    settings: Mapping[str, str] = field(default_factory=dict)

    def install(self, folder: Path) -> None:
        """Leave exactly the pinned jars in `folder`, fetching those that are absent or damaged."""
        from jgo.constants import MAVEN_CENTRAL_URL

        origin = os.environ.get("CFLP_JARS") or MAVEN_CENTRAL_URL
        jars = []
        for line in self.manifest.read_text(encoding="utf-8").splitlines():
            path, sha256 = line.split("\t")
            name = PurePosixPath(path).name
            source = f"{origin.rstrip('/')}/{path}" if "://" in origin else Path(origin) / name
            jars.append(Pinned(source, sha256, folder / name))
        for stray in set(folder.glob("*")) - {jar.target for jar in jars}:
            stray.unlink()
        missing = [jar for jar in jars if not jar.is_in_place()]
        if not missing:
            return
        note(f"Fetching Neo4j Community {self.version} ({len(missing)} of {len(jars)} files). This happens once.")
        try:
            download(missing, "Fetching Neo4j")
        except DownloadError as error:
            kind = UnavailableError if isinstance(error, UnavailableError) else ServerError
            raise kind(
                f"{error.message} Check the network and run the command again, or set CFLP_JARS to a Maven mirror "
                "or to a folder of the jars, or set NEO4J_URI to use a server of your own."
            ) from error


PINNED = Release(
    version="5.26.30",
    main_class="org.neo4j.server.CommunityEntryPoint",
    java_versions=(17, 21),
    manifest=Path(__file__).with_name("jars.tsv"),
)
