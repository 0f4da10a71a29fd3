"""Write the manifest of a Neo4j release: python tools/pin_jars.py VERSION FILE [--browser VERSION].

Needs Maven, whose choice of versions is the one that Neo4j was built with.
"""

import argparse
import hashlib
import subprocess
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>pin</groupId><artifactId>pin</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
SERVER = "<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version></dependency>"
BROWSER = """<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
<version>{}</version></dependency>"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("file", type=Path)
    parser.add_argument("--browser")
    options = parser.parse_args()
    wanted = SERVER.format(options.version) + (BROWSER.format(options.browser) if options.browser else "")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(POM.format(wanted))
        flags = ["-DincludeScope=runtime", "-DoutputDirectory=jars", "-Dmdep.useRepositoryLayout=true"]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies", *flags], cwd=scratch, check=True)
        root = Path(scratch, "jars")
        lines = [
            f"{jar.relative_to(root).as_posix()}\t{hashlib.sha256(jar.read_bytes()).hexdigest()}\n"
            for jar in sorted(root.rglob("*.jar"))
        ]
    options.file.write_text("".join(lines))


if __name__ == "__main__":
    main()
