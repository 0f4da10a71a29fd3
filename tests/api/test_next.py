"""`--pairs next`, as a user meets it."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from cflp_graph import InputError

MEMBERS = 12


def mail():
    """A member mostly answers whoever last wrote to them. m0 left half way, and noreply gets a copy now and then."""
    generator, owed, rows = np.random.default_rng(0), {}, []
    for minute in range(3_000):
        first = int(minute > 1_500)
        sender = f"m{generator.integers(first, MEMBERS)}"
        target = owed.pop(sender, None) or f"{generator.choice(['m', 'o'])}{generator.integers(1, MEMBERS)}"
        target = "o1" if sender == "m0" else target
        if generator.random() < 0.5:
            owed[target] = sender
        rows += [(sender, target, minute), *[(sender, "noreply", minute)] * (minute % 3 == 0)]
    frame = pd.DataFrame(rows, columns=["source", "target", "time"]).query("source != target")
    frame[["source", "target"]] += "@example.org"
    return frame.assign(time=pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(frame["time"], "h"))


@pytest.fixture(scope="module")
def replies(session_store):
    yield session_store.load("replies", mail(), core_match="^m", directed=True)
    session_store.drop("replies")


def test_an_evaluation_has_plain_scores_beside_it_and_the_parts_that_split_gives(replies, tmp_path):
    result = replies.evaluate(pairs="next", k=3)
    rows = result.to_frame().set_index("score")
    assert rows.index.tolist() == ["auto", "recency", "popularity", "edgebank"]
    assert result.compare("recency").query("score == 'auto'")["verdict"].tolist() == ["better"] * 2
    assert "In MRR, auto is clearly ahead" in str(result) and len(result.per_split()) == 4
    assert len(result.plot().axes) == 2
    (split,) = splits = replies.splits(pairs="next")
    times = mail()["time"]
    assert split.train["time"].max() <= times.quantile(0.7) < split.validation["time"].min()
    assert split.validation["time"].max() <= times.quantile(0.85) < split.start
    assert len(split.train) + len(split.validation) + len(split.test) == len(times)
    assert set(rows["test_links"]) == {len(split.test)}
    splits.write(tmp_path / "parts")
    written = pd.read_parquet(tmp_path / "parts/next/validation.parquet")
    assert written.to_numpy().tolist() == split.validation.to_numpy().tolist()
    without_fringe = replies.evaluate("auto", pairs="next", d=0).to_frame().iloc[0]
    assert without_fringe["test_links"] == len(split.test) and without_fringe["mrr"] != rows["mrr"]["auto"]


def test_split_does_not_offer_to_judge_a_file_of_scores(replies, cli, tmp_path):
    said = cli("split", "replies", "parts", "--pairs", "next").stderr
    assert "takes no file of scores" in said and "--score FILE" not in said
    table = tmp_path / "scores.parquet"
    tested = pd.read_parquet(tmp_path / "parts/next/test.parquet", columns=["source", "target"])
    tested.assign(split="next", score=1).to_parquet(table)
    assert "cannot rank" in cli("evaluate", "replies", "--pairs", "next", "--score", table, status=2).stderr


def test_lists_agree_and_leave_out_robots_and_leavers(replies):
    model = pickle.loads(pickle.dumps(replies.fit(pairs="next")))
    everyone = model.predict(per_node=3).to_frame()
    one = model.predict(3, for_="m4@example.org").to_frame()
    pd.testing.assert_frame_equal(everyone.query("source == 'm4@example.org'").reset_index(drop=True), one)
    assert model.score(one)["probability"].tolist() == pytest.approx(one["probability"].tolist())
    sent = mail().query("source == 'm4@example.org'")["target"].value_counts()
    assert one["contacts"].tolist() == sent[one["target"]].tolist()
    top = model.predict(10)
    assert not {"m0@example.org", "noreply@example.org"} & set(top.rows[["source", "target"]].stack())
    assert "next message or call" in str(top)
    latest = mail().query("source == 'm4@example.org' and not target.str.startswith('no')")["target"][::-1].unique()
    plain = replies.predict(3, for_="m4@example.org", pairs="next", score="recency", show="category")
    assert plain.rows["target"].tolist() == latest[:3].tolist() and plain.rows["target_category"].notna().all()
    assert "had an MRR of" in str(plain)


def test_the_unfiltered_count_is_of_every_member_with_every_other_node(replies):
    model = replies.fit("recency", pairs="next")
    nodes = mail()[["source", "target"]].stack().nunique()
    for listed in (model.predict(3), model.predict(3, for_="m4@example.org"), model.predict(per_node=1)):
        assert listed.candidates < listed.unfiltered == MEMBERS * (nodes - 1)


def test_as_of_gives_what_a_load_of_that_time_gives(replies, store, cli):
    rows = mail()
    store.load("then", rows[rows["time"] < "2024-03-01"], core_match="^m", directed=True)
    asked = ["--pairs", "next", "--as-of", "2024-03-01", "--per-node", "2", "--no-check", "--format", "csv"]
    then = pd.read_csv(io.StringIO(cli("predict", "then", *asked).stdout))
    now = replies.predict(per_node=2, pairs="next", as_of="2024-03-01", check=False).rows
    assert then["target"].tolist() == now["target"].tolist()
    assert then["probability"].tolist() == pytest.approx(now["probability"].tolist())


@pytest.mark.parametrize(
    ("call", "options", "cause"),
    [
        ("predict", {"horizon": "30d"}, "drop `horizon`"),
        ("predict", {"write": True}, "write=True` does not apply"),
        ("predict", {"score": "cn"}, "cn cannot rank"),
        ("predict", {"for_": "o1@example.org", "score": "recency"}, "for a member"),
        ("evaluate", {"windows": 2}, "windows` does not apply"),
        ("evaluate", {"cutoff": "2030-01-01"}, "within the record"),
    ],
)
def test_what_does_not_apply_is_refused(replies, call, options, cause):
    with pytest.raises(InputError, match=cause):
        getattr(replies, call)(pairs="next", **options)


def test_it_needs_direction_or_two_modes(store):
    rows = mail().head(30)
    with pytest.raises(InputError, match="Load it again with `directed`"):
        store.load("plain", rows, directed=False).predict(pairs="next")
    few = store.load("two", rows, two_mode=True).predict(3, pairs="next")
    assert few.rows["target"].str.startswith("target:").all() and "for lack of contacts" in str(few)


def test_a_member_who_never_sent_has_an_empty_list_by_recency_that_blames_no_filter(store):
    quiet = store.load("quiet", mail().query("source != 'm4@example.org'").head(99), core_match="^m", directed=True)
    result = quiet.predict(for_="m4@example.org", pairs="next", score="recency")
    assert result.rows.empty and str(result).startswith("Earlier contacts suggest no target")


def test_a_core_chosen_by_activity_is_tested_from_its_own_cutoff(store):
    busy = store.load("busy", mail().head(320), core_top=5, cutoff="2024-01-10 12:00", directed=True)
    assert busy.splits(pairs="next")[0].start == pd.Timestamp("2024-01-10 12:00", tz="UTC")
    assert "had an MRR of" in str(busy.predict(pairs="next", score="recency"))


def test_it_leads_on_tgbl_wiki(store, data):
    row = store.fetch("tgbl-wiki", from_=data).evaluate("auto", pairs="next").to_frame().iloc[0]
    assert row["test_links"] == 23_621 and row["mrr"] > 0.827
