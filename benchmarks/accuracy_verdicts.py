"""What the sweep can claim about the fringe once several windows are pooled."""

from harness import header, row, run

from cflp_graph.reproduction.core_fringe import CORE_FRINGE

WINDOWS = 6
SCORES = ["cn", "jaccard"]


def _gain(summary, contrast):
    mean, low, high = (summary[contrast + ending] for ending in ("", "_low", "_high"))
    return f"{mean:+.3f} [{low:+.3f}, {high:+.3f}]"


def verdicts(bench):
    """the eight core-fringe datasets over six windows, each a tenth of the core's links, and on the single split"""
    header(
        "dataset", "test links", "score", "all vs none", "recommended vs none", "verdict", "seen pairs", "single split"
    )
    for name in CORE_FRINGE:
        dataset = bench.public(name)
        pooled = dataset.sweep(SCORES, windows=WINDOWS).summary().to_dict("records")
        single = dataset.sweep(SCORES).summary()["verdict"]
        for summary, single_verdict in zip(pooled, single, strict=True):
            row(
                name,
                f"{summary['test_links']:,}",
                summary["score"],
                _gain(summary, "all_vs_none"),
                _gain(summary, "recommended_vs_none"),
                summary["verdict"],
                summary["verdict_seen"],
                single_verdict,
            )


if __name__ == "__main__":
    run(__doc__, [verdicts])
