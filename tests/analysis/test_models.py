"""The random graph models: reference values, the paper's lemmas, and the generators."""

import numpy as np
import pytest
from scipy.special import digamma

from cflp_graph import InputError, generate, snr


def blocks(s, max_d=50, **options):
    return snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=s, max_d=max_d, **options).to_frame()


def lattice(gap, max_d=12, **options):
    return snr.lattice(c=10, v=gap - 10, w=1, max_d=max_d, **options).to_frame()


@pytest.mark.parametrize(
    ("s", "d", "mean", "variance", "exact", "published"),
    [
        (0.0, 0, 0.2, 4.338, 0.09603, 0.75593),
        (0.0, 50, 2.2, 6.258, 0.87944, 1.37931),
        (0.1, 50, 0.7, 8.713, 0.23715, 0.72569),
        (0.2, 50, 0.2, 12.018, 0.05769, 0.49264),
    ],
)
def test_block_model_values(s, d, mean, variance, exact, published):
    row = blocks(s).iloc[d]
    assert (row["mean"], row["variance"]) == pytest.approx((mean, variance), abs=5e-4)
    assert (row["snr"], blocks(s, published=True)["snr"][d]) == pytest.approx((exact, published), abs=5e-6)
    assert row["cantelli"] == pytest.approx(exact**2 / (1 + exact**2), abs=1e-5)


@pytest.mark.parametrize(
    ("gap", "start", "best", "at", "end", "independent"),
    [
        (2, 0.7273, 0.8621, 4, 0.8523, 0.8615),
        (4, 0.3911, 0.4552, 6, 0.4533, 0.4548),
        (6, 0.1952, 0.2239, 7, 0.2231, 0.2236),
    ],
)
def test_lattice_values(gap, start, best, at, end, independent):
    ratio = lattice(gap)["snr"]
    found = (ratio[0], ratio.max(), ratio.argmax(), ratio[12], lattice(gap, published=True)["snr"].max())
    assert found == pytest.approx((start, best, at, end, independent), abs=5e-5)


@pytest.mark.parametrize("published", [False, True])
class TestThePapersResults:
    def test_lemma_3_1_no_fringe_is_best_when_r_equals_s(self, published):
        assert (np.diff(blocks(0.2, published=published)["snr"]) < 0).all()

    def test_lemma_3_2_the_snr_grows_without_bound_when_s_is_zero(self, published):
        ratio = blocks(0, 40_000, published=published)["snr"]
        assert (np.diff(ratio) > 0).all()
        assert ratio[40_000] / ratio[10_000] == pytest.approx(2, rel=0.01)

    def test_lemma_3_3_some_s_makes_a_dip_before_the_rise(self, published):
        ratio = blocks(0.17, 40_000, published=published)["snr"].to_numpy()
        low = ratio.argmin()
        assert low > 0 and (np.diff(ratio[: low + 1]) < 0).all() and (np.diff(ratio[low:]) > 0).all()

    def test_a_noise_block_makes_an_intermediate_amount_best(self, published):
        assert blocks(0, nf=20, noise=0.2, published=published)["snr"].argmax() == 20

    def test_lemma_3_4_the_mean_has_a_positive_limit(self, published):
        limits = [2 * (2 * digamma(gap) + 1 / gap + 2 * np.euler_gamma) / gap for gap in (4, 9)]
        assert lattice(4, 50_000, published=published)["mean"].iloc[-1] == pytest.approx(limits[0] - limits[1])
        assert limits[0] > limits[1]

    def test_theorem_3_5_the_snr_saturates(self, published):
        ratio = lattice(4, 50_000, published=published)["snr"]
        assert ratio[50_000] == pytest.approx(ratio[10_000], abs=1e-4)
        assert ratio[50_000] > 0

    def test_lemma_3_6_a_steps_mean_vanishes_faster_than_its_variance(self, published):
        steps = lattice(4, 10_000, published=published).diff().iloc[[100, 1000, 10_000]]
        ratios = (steps["mean"] / steps["variance"]).abs().to_numpy()
        assert (ratios[1:] < ratios[:-1] / 5).all()

    @pytest.mark.parametrize("gap", [2, 4, 6])
    def test_theorem_3_7_and_corollary_3_8_the_best_d_is_interior(self, published, gap):
        ratio = lattice(gap, 2000, published=published)["snr"].to_numpy()
        assert ratio[1] > ratio[0]
        assert ratio.argmax() > 0 and (np.diff(ratio[ratio.argmax() :]) < 0).all()


def test_the_published_dip_is_absent_from_the_true_model():
    assert (blocks(0.1, published=True)["snr"].argmin() > 0, blocks(0.1)["snr"].argmin()) == (True, 0)


@pytest.mark.parametrize(
    "rows", [lambda **o: blocks(0.05, 20, nf=10, noise=0.3, **o), lambda **o: lattice(4, alpha=0.7, **o)]
)
def test_simulation_agrees_with_the_exact_moments(rows):
    rows = rows(simulate=100_000)
    assert rows["simulated_mean"].to_numpy() == pytest.approx(rows["mean"], abs=0.03)
    assert rows["simulated_variance"].to_numpy() == pytest.approx(rows["variance"], rel=0.02)
    assert (rows["accuracy"] >= rows["cantelli"]).all()


@pytest.mark.parametrize(
    "make", [lambda: blocks(1.5), lambda: lattice(12), lambda: blocks(0.1, -1), lambda: blocks(0.1, nf=3)]
)
def test_impossible_parameters_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_generated_blocks_have_their_densities():
    network = generate.block_model(200, 0.5, 0.3, 0.2, 0.1, 150, noisy=100, noise=0.05)
    block = network.attributes["block"].to_numpy()
    ends = list(zip(block[network.links.source], block[network.links.target], strict=True))
    cells = {
        "core-1": 200 * 199 / 2,
        "core-2": 200 * 200,
        "fringe-1": 200 * 150,
        "fringe-2": 200 * 150,
        "noise": 200 * 100,
    }
    assert [ends.count(("core-1", other)) / size for other, size in cells.items()] == pytest.approx(
        [0.5, 0.3, 0.2, 0.1, 0.05], abs=0.01
    )
    assert network.counts().fringe_fringe == 0


def test_a_generated_lattice_thins_with_distance():
    network = generate.lattice(1000, 20)
    position = network.attributes["position"].to_numpy(int)
    gaps = np.bincount(abs(position[network.links.source] - position[network.links.target]))
    assert gaps[[1, 2, 5]] / 2002 == pytest.approx([1, 1 / 2, 1 / 5], abs=0.03)


def test_a_heavy_tailed_network_has_the_size_asked_for_and_repeats_with_its_seed():
    network = generate.heavy_tailed(2000, 3000, 9000, 9500, groups=51)
    counts, degrees = network.counts(), network.links.degrees(5000)[:2000]
    assert (counts.core, counts.fringe, counts.core_core, counts.core_fringe) == (2000, 3000, 9000, 9500)
    assert network.attributes["group"].nunique() == 52
    assert degrees.max() > 10 * np.median(degrees)
    assert network.fingerprint() == generate.heavy_tailed(2000, 3000, 9000, 9500, groups=51).fingerprint()
