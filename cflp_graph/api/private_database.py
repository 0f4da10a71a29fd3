"""The private server's database, of which more is known than a connection shows: its disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ServerError
from ..server.address import DATABASE
from ..server.private import PrivateServer
from ..store.bolt import Database


class PrivateDatabase(Database):
    def __init__(self, server: PrivateServer) -> None:
        self._server = server
        address = server.start()
        super().__init__(address.uri, address.auth, DATABASE)
        self.check_room = server.check_room

    @contextmanager
    def _own_errors(self, users_query: bool = False) -> Iterator[None]:
        try:
            with super()._own_errors(users_query):
                yield
        except ServerError as error:
            self._server.blame_the_disk(error)
            raise
