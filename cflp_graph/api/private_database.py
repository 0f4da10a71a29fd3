"""The private server's database, of which more is known than a connection shows: its disk."""

from ..data.network import Counts
from ..errors import ServerError
from ..server.address import DATABASE
from ..server.private import PrivateServer
from ..store.bolt import Database


class PrivateDatabase(Database):
    def __init__(self, server: PrivateServer) -> None:
        self._server = server
        address = server.start()
        super().__init__(address.uri, address.auth, DATABASE)

    def check_room(self, counts: Counts) -> None:
        self._server.check_room(counts)

    def explain_failure(self, error: ServerError) -> None:
        self._server.blame_the_disk(error)
