"""`cflp db`: the private Neo4j."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer

from ..errors import InputError
from . import options as o
from .output import Format, Status, say, show_rows
from .parsing import refuse

if TYPE_CHECKING:
    from ..server import PrivateServer

app = Typer(help="Start, stop, open, back up, restore and purge the private Neo4j.", no_args_is_help=True)


def _server(*, exclusive: bool = False, instead: str = "use that server's tools") -> "PrivateServer":
    from ..server import PrivateServer

    if uri := os.environ.get("NEO4J_URI"):
        if exclusive:
            raise InputError(f"This is for the private server, and NEO4J_URI selects {uri}. Unset it, or {instead}.")
        say(f"NEO4J_URI is set, so other commands use {uri} and not the private server.")
    return PrivateServer()


@app.command()
def start() -> None:
    """Start the server. Any command that needs it does so too."""
    print(f"Neo4j is running at {_server().start().uri}")


@app.command()
def stop() -> None:
    """Stop the server. The data stays."""
    print("Neo4j has stopped." if _server().stop() else "Neo4j was not running.")


@app.command()
def status(format: o.Output = Format.TABLE) -> None:
    """Say whether the server is running, and where its files are. Exit with 3 if it is not."""
    server = _server()
    address = server.status()
    if format == Format.TABLE:
        print(f"Neo4j is running at {address.uri} (process {address.pid})." if address else "Neo4j is not running.")
        print(f"Files: {server.home}")
        if address:
            print(f"User: neo4j; the password is in {server.password_file}")
    else:
        import pandas as pd

        row = {"running": address is not None, "uri": address and address.uri, "pid": address and address.pid}
        files = {"home": str(server.home), "password_file": str(server.password_file)}
        show_rows(pd.DataFrame([row | files | {"version": server.release.version}]), format, single=True)
    if address is None:
        raise Exit(Status.TRY_AGAIN)


@app.command()
def browser(
    context: Context,
    query: Annotated[
        str | None,
        Argument(help="Cypher, or a saved query's name. Without it, a picture of the predictions or of the core."),
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="K=V", help="A saved query's parameter, as in dataset=mail. Repeatable.")
    ] = None,
    open_: Annotated[bool, Option("--open/--no-open", help="Open it, or only print its address.")] = True,
    print_: Annotated[bool, Option("--print", help="Only print the query, to paste into any Browser.")] = False,
) -> None:
    """Open Neo4j Browser on the private server, with a query ready to run."""
    import webbrowser

    from ..store.explore import for_browser, is_name, typed_parameters

    parameters = typed_parameters(param or [])

    def cypher() -> str:
        """It needs no parameters. The user's own stays as it is."""
        if query is not None and not is_name(query):
            if parameters:
                raise InputError("--param is for a saved query. Write the values into your own.")
            return query
        with o.opened() as store:
            return for_browser(store._database, query, parameters, opening=not print_)

    if print_:
        refuse(context, "--open", without="a Browser to open, and --print opens none")
        print(cypher().rstrip())
        return
    server = _server(exclusive=True, instead="add --print and paste the query into that server's Browser")
    url = server.start().browser_url(cypher())
    print(url)
    say(f"Log in as neo4j with the password in {server.password_file}")
    say("Then run the query that waits in the editor: click the blue triangle.")
    say("A query that you paste uses the parameters that Browser lists. To change one, run :param dataset => 'NAME'")
    if open_:
        webbrowser.open(url)


@app.command()
def backup(file: Annotated[Path, Argument(help="The dump to write.")]) -> None:
    """Dump the whole database to one file, without what was dropped or replaced. The server stops meanwhile."""
    from ..api.backups import backup

    backup(_server(exclusive=True), file)
    say(f"Wrote {file}")


@app.command()
def restore(
    file: Annotated[Path, Argument(help="A dump from cflp db backup.")],
    unmarked: Annotated[bool, Option("--unmarked", help="Accept a dump that shows no sign of being cflp's.")] = False,
    yes: o.Yes = False,
) -> None:
    """Replace the whole database with a dump."""
    from ..api.backups import restore

    server = _server(exclusive=True)
    o.confirm(f"Replace every dataset with those of {file}?", yes)
    previous = restore(server, file, unmarked=unmarked)
    say(f"Restored {file}. The data from before is in {previous} until the next restore or purge.")


@app.command()
def purge(yes: o.Yes = False) -> None:
    """Erase from the server's files all that was dropped, replaced or deleted. The server stops meanwhile."""
    from ..api.backups import purge

    server = _server(exclusive=True)
    o.confirm("Erase for good all deleted data, the logs, and the data from before the last restore?", yes)
    purge(server)
    say(f"Purged {server.home}. Backups and exports that you made earlier still hold what they held.")
    if any((server.home / "import").glob("*")):
        say(f"Your own files in {server.home / 'import'} were left as they are.")
