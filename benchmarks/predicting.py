"""How long people wait for a forecast.

CFLP_RELEASE names a folder that holds the package as of commit 6c4814a. CFLP_RELEASE_PYTHON names its interpreter,
if that is not this one.
"""

from harness import command, geometric_mean, header, row, run

PUBLIC = ("email-Enron", "email-W3C", "mathoverflow", "seal-Yeast")


def _beside_release(names):
    for released in (True, False):  # compiles the kernels, and warms the server
        command("predict", names[0], released=released)
    header("dataset", "6c4814a, s", "now, s", "times faster")
    ratios = []
    for name in names:
        before, now = (command("predict", name, released=released)[0] for released in (True, False))
        ratios.append(before / now)
        row(name, before, now, ratios[-1])
    row("geometric mean", "", "", geometric_mean(ratios))


def release(bench):
    """the whole of `cflp predict` with default settings, beside commit 6c4814a"""
    datasets = [*map(bench.public, PUBLIC), bench.star(), bench.california()]
    _beside_release([dataset.name for dataset in datasets])


def options(bench):
    """whole commands, each beside the plainer one that it extends"""
    pairs = [
        (["predict", "--per-node", 10], ["predict", "--top", 20]),
        (["evaluate", "--score", "auto", "--windows", 4], ["evaluate", "--score", "auto", "--windows", 1]),
    ]
    header("dataset", "command", "s", "beside", "s", "ratio")
    for name in PUBLIC[:2]:
        bench.public(name)
        command("predict", name, "--per-node", 1, "--no-check")
        for dearer, plainer in pairs:
            first, second = (command(verb, name, *rest)[0] for verb, *rest in (dearer, plainer))
            row(name, " ".join(map(str, dearer)), first, " ".join(map(str, plainer)), second, first / second)


if __name__ == "__main__":
    run(__doc__, [release, options])
