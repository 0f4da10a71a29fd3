"""Where a server listens, and whether its database answers there."""

import json
from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from .config import HOST

USER = DATABASE = "neo4j"
ANSWER_SECONDS = 60
SIGNS_OF_FAILURE = ("needs to be restarted", "DatabaseUnavailable", "DatabaseNotFound")


class Health(Enum):
    ANSWERS = auto()
    FAILED = auto()
    """The process is there, but its database has panicked or did not start."""
    CLOSED = auto()
    SILENT = auto()
    """No reply in time, which may only mean that it is busy."""


@dataclass(frozen=True)
class Address:
    pid: int
    bolt_port: int
    http_port: int
    password: str = field(repr=False)

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.bolt_port}"

    @property
    def auth(self) -> tuple[str, str]:
        return USER, self.password

    def browser_url(self, query: str) -> str:
        server = f"bolt://{USER}@{HOST}:{self.bolt_port}"
        options = urlencode({"dbms": server, "db": DATABASE, "cmd": "edit", "arg": query})
        return f"http://{HOST}:{self.http_port}/browser/?{options}"

    def health(self) -> Health:
        """Run the smallest query. HTTP spares the import of a driver."""
        login = b64encode(":".join(self.auth).encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        query = json.dumps({"statements": [{"statement": "RETURN 1"}]})
        try:
            with closing(HTTPConnection(HOST, self.http_port, timeout=ANSWER_SECONDS)) as connection:
                connection.request("POST", f"/db/{DATABASE}/tx/commit", query, headers)
                reply = connection.getresponse().read().decode(errors="replace")
        except TimeoutError:
            return Health.SILENT
        except (OSError, HTTPException):
            return Health.CLOSED
        return Health.FAILED if any(sign in reply for sign in SIGNS_OF_FAILURE) else Health.ANSWERS
