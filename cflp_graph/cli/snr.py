"""`cflp snr`: the paper's random graph models."""

from typing import Annotated

from typer import Option, Typer

from . import options as o
from .output import Format, save_plot, show

app = Typer(help="The exact signal-to-noise ratio in random graph models.", no_args_is_help=True)

MaxD = Annotated[int, Option(help="The most fringe steps.")]
Published = Annotated[bool, Option("--published", help="Use the paper's formulas, not the exact ones.")]
Simulate = Annotated[int | None, Option(metavar="N", help="Check with N samples, and show the true accuracy.")]


@app.command()
def sbm(
    nc: Annotated[int, Option("--nc", help="Nodes in each of the two core blocks.")],
    p: Annotated[float, Option("--p", help="Chance of a link within a core block.")],
    q: Annotated[float, Option("--q", help="Chance of a link between the core blocks.")],
    r: Annotated[float, Option("--r", help="Chance of a link from a fringe block to its own core block.")],
    s: Annotated[float, Option("--s", help="Chance of a link from a fringe block to the other core block.")],
    max_d: MaxD,
    nf: Annotated[int | None, Option("--nf", help="Nodes in each fringe block, after which the noise joins.")] = None,
    noise: Annotated[float | None, Option(help="Chance of a link from a noise node to any core node.")] = None,
    published: Published = False,
    simulate: Simulate = None,
    seed: o.Seed = 0,
    plot: o.Plot = None,
    format: o.Output = Format.TABLE,
) -> None:
    """The stochastic block model."""
    from ..api import snr

    result = snr.sbm(
        nc=nc, p=p, q=q, r=r, s=s, max_d=max_d, nf=nf, noise=noise, published=published, simulate=simulate, seed=seed
    )
    show(result, format)
    save_plot(plot, result.plot)


@app.command()
def lattice(
    c: Annotated[int, Option("--c", help="The core is the positions -c … c.")],
    v: Annotated[int, Option("--v", help="The likelier pair is (-c, v).")],
    w: Annotated[int, Option("--w", help="The other pair is (w, c).")],
    max_d: MaxD,
    alpha: Annotated[float, Option(help="A link's chance is 1 / distance^alpha.")] = 1.0,
    published: Published = False,
    simulate: Simulate = None,
    seed: o.Seed = 0,
    plot: o.Plot = None,
    format: o.Output = Format.TABLE,
) -> None:
    """The small-world lattice."""
    from ..api import snr

    result = snr.lattice(c=c, v=v, w=w, max_d=max_d, alpha=alpha, published=published, simulate=simulate, seed=seed)
    show(result, format)
    save_plot(plot, result.plot)
