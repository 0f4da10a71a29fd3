"""The private server's settings: loopback only, silent to the outside, sized from the machine."""

import json
import socket
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path

import psutil

HOST = "127.0.0.1"
# Not Neo4j's own 7687 and 7474, which the user's server may want later.
PREFERRED_PORTS = (17687, 17474)
ANY_PORTS = (0, 0)
MEGABYTE = 2**20
QUICK_COMPILER = "-XX:TieredStopAtLevel=1"  # the optimising one does not repay a short life
# Ten times the defaults, with which optimising code that only starts the server takes as long as starting it.
OPTIMISING_THRESHOLDS = {"Invocation": 50_000, "MinInvocation": 6_000, "Compile": 150_000, "BackEdge": 400_000}
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
# Left alone, Browser captions a node with a property called name, title or label, or else with whichever comes first.
# It breaks a caption only at spaces, so a node must be as wide as most of an address.
PERSON = {"caption": "{name} {address} {id}", "diameter": "120px", "font-size": "10px"}
STYLE = {
    "node": {
        "diameter": "50px",
        "color": "#A5ABB6",
        "border-color": "#9AA1AC",
        "border-width": "2px",
        "text-color-internal": "#1A1A1A",
        "font-size": "11px",
    },
    "relationship": {
        "color": "#A5ABB6",
        "shaft-width": "1px",
        "font-size": "8px",
        "padding": "3px",
        "text-color-external": "#555555",
        "text-color-internal": "#FFFFFF",
        "caption": "<type>",
    },
    "node.Core": PERSON | {"color": "#8CC8F0", "border-color": "#0072B2"},
    "node.Fringe": PERSON | {"color": "#E8E4DA", "border-color": "#A39E91"},
    "node.CflpUnlinked": PERSON,
    "node.CflpRun": {"caption": "{kind}"},
    "node.CflpRows": {"caption": "{page}"},
    "relationship.LINK": {"caption": "", "padding": "0px", "color": "#8A909B"},
    # A caption cuts a gap in a shaft that is no wider than its letters.
    "relationship.PREDICTED": {"caption": "{rank}", "color": "#D55E00", "shaft-width": "14px", "font-size": "11px"},
}


def free_ports(wanted: tuple[int, int]) -> tuple[int, int]:
    """Bolt's and HTTP's ports: those wanted where they are free, else ones that the system picks."""
    ports = []
    with ExitStack() as held:
        for port in wanted:
            try:  # as a server binds, so that the last run's lingering connections do not count
                probe = held.enter_context(socket.create_server((HOST, port)))
            except OSError:
                probe = held.enter_context(socket.create_server((HOST, 0)))
            ports.append(probe.getsockname()[1])
    return ports[0], ports[1]


def _megabytes() -> int:
    total = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):  # a container's cap, which psutil does not see
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total // MEGABYTE


def java_options() -> list[str]:
    return [
        f"-Xmx{max(_megabytes() // 4, 512)}m",
        "-XX:+UseParallelGC",
        *(f"-XX:Tier4{name}Threshold={count}" for name, count in OPTIMISING_THRESHOLDS.items()),
        "-Dfile.encoding=UTF-8",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
    ]


def settings(bolt_port: int, http_port: int) -> dict[str, str]:
    return {
        "server.default_listen_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"{HOST}:{bolt_port}",
        "server.bolt.advertised_address": f"{HOST}:{bolt_port}",
        "server.http.enabled": "true",
        "server.http.listen_address": f"{HOST}:{http_port}",
        "server.http.advertised_address": f"{HOST}:{http_port}",
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        # Browser calls analytics and font services unless the page forbids it.
        "dbms.security.http_static_content_security_policy_header": (
            f"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://{HOST}:{bolt_port}"
        ),
        "browser.post_connect_cmd": commands_on_connecting(),
        # Unset, LOAD CSV reads any file of the user's.
        "server.directories.import": "import",
        "server.memory.pagecache.size": f"{max(_megabytes() // 5, 128)}m",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }


def commands_on_connecting() -> str:
    """The value of `browser.post_connect_cmd`: one line, its commands without their colons."""
    text = files("cflp_graph.cypher").joinpath("browser/examples.cypher").read_text(encoding="utf-8")
    query = " ".join(line.strip() for line in text.splitlines() if not line.startswith("//"))
    names = "dataset, node, other, to, team, other_team, limit, since, at, run, pairs, cutoff, by"
    # With autoComplete, Browser adds every relationship between the nodes that a query returns.
    return f"config autoComplete: false; style {json.dumps(STYLE)}; param [{{{names}}}] => {{ {query} }}"
