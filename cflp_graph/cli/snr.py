"""`cflp snr`: the paper's random graph models."""

from typing import Annotated

from typer import Option, Typer

from . import options as o
from .output import Format, save_plot, show
from .parsing import Group

app = Typer(help="The exact signal-to-noise ratio in random graph models.", no_args_is_help=True)


class Model(Group):
    max_d: Annotated[int, Option(help="The most fringe steps.")]
    simulate: Annotated[int | None, o.method("Check with N samples, and show the true accuracy.", "N")] = None
    published: Annotated[bool, o.method("Use the paper's formulas, not the exact ones.", flag="--published")] = False
    seed: o.Seed = 0


class BlockModel(Model):
    nc: Annotated[int, Option("--nc", help="Nodes in each of the two core blocks.")]
    p: Annotated[float, Option("--p", help="Chance of a link within a core block.")]
    q: Annotated[float, Option("--q", help="Chance of a link between the core blocks.")]
    r: Annotated[float, Option("--r", help="Chance of a link from a fringe block to its own core block.")]
    s: Annotated[float, Option("--s", help="Chance of a link from a fringe block to the other core block.")]
    nf: Annotated[int | None, o.under("Noise", "Nodes in each fringe block, after which the noise joins.")] = None
    noise: Annotated[float | None, o.under("Noise", "Chance of a link from a noise node to any core node.")] = None


class Lattice(Model):
    c: Annotated[int, Option("--c", help="The core is the positions -c … c.")]
    v: Annotated[int, Option("--v", help="The likelier pair is (-c, v).")]
    w: Annotated[int, Option("--w", help="The other pair is (w, c).")]
    alpha: Annotated[float, Option(help="A link's chance is 1 / distance^alpha.")] = 1.0


@app.command()
def sbm(options: BlockModel, plot: o.Plot = None, format: o.Output = Format.TABLE) -> None:
    """The stochastic block model."""
    from ..api import snr

    result = snr.sbm(**options)
    show(result, format)
    save_plot(plot, result.plot)


@app.command()
def lattice(options: Lattice, plot: o.Plot = None, format: o.Output = Format.TABLE) -> None:
    """The small-world lattice."""
    from ..api import snr

    result = snr.lattice(**options)
    show(result, format)
    save_plot(plot, result.plot)
