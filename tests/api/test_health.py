"""`cflp health` and `--as-of`, as a user meets them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp

CASES = Path(__file__).parents[1] / "cases"


def half_a_year():
    """Twenty members and a late joiner, in contact on working days."""
    rng = np.random.default_rng(0)
    times = pd.bdate_range("2024-01-01", "2024-06-30").repeat(40)
    times += pd.to_timedelta(rng.integers(9 * 3600, 17 * 3600, len(times)), "s")
    source = rng.integers(20 + (times > "2024-06-01"))
    partner = (source + rng.geometric(0.2, len(times))) % 70
    targets = [f"m{number}" if number < 20 else f"o{number}" for number in partner]
    return pd.DataFrame({"source": [f"m{number}" for number in source], "target": targets, "time": times})


def month(rows, first, last):
    return rows[rows["time"].dt.month.between(first, last)]


@pytest.mark.parametrize("options", [{}, {"horizon": "1mo"}, {"pairs": "fringe"}, {"pairs": "fading"}])
def test_a_forecast_as_of_a_date_is_that_of_the_record_as_it_was(store, options):
    rows = half_a_year()
    then = store.load("then", month(rows, 1, 4), core_match="^m").predict(500, as_of="2024-05-01", **options)
    now = store.load("now", rows, core_match="^m").predict(500, as_of="2024-05-01", **options)
    pd.testing.assert_frame_equal(now.to_frame(), then.to_frame())
    pd.testing.assert_frame_equal(*(each.check.to_frame().drop(columns="dataset") for each in (now, then)))
    assert now.clock.show(now.start) == "2024-05-01"


def test_a_backdated_run_is_checked_at_once_and_a_report_stops_at_its_date(store, cli):
    rows = half_a_year()
    mail = store.load("mail", rows, core_match="^m")
    cli("predict", "mail", "--pairs", "existing", "--horizon", "1mo", "--as-of", "2024-05-01", "--write")
    (run,) = mail.check().to_frame().itertuples()
    assert run.status == "closed" and run.precision > run.chance_precision > 0
    assert mail.check(as_of="2024-05-16 12:00").to_frame()["elapsed"].tolist() == [0.5]
    page = Path(cli("report", "mail", "--as-of", "2024-05-01").stdout.strip()).read_text(encoding="utf-8")
    assert "--as-of 2024-05-01" in page and '"m19"' in page and '"m20"' not in page
    assert "no contact before" in cli("predict", "mail", "--as-of", "2020-01-01", status=2).stderr
    assert "not whole up to" in cli("predict", "mail", "--horizon", "1mo", "--as-of", "2024-08-01", status=2).stderr


def test_a_month_of_a_few_mailboxes_is_unsound_and_closes_no_run(store, cli):
    rows = half_a_year()
    mail = store.load("mail", month(rows, 1, 4), core_match="^m")
    assert "Its end is sound" in cli("health", "mail").stdout
    assert "thin end" in cli("health", "mail", "--as-of", "2024-05-20", status=1).stdout
    mail.predict(pairs="fading", horizon="1mo", check=False, write=True)

    store.load("mail", month(rows, 5, 5).query("source in ['m1', 'm2', 'm3']"), append=True)
    findings = pd.read_csv(io.StringIO(cli("health", "mail", "--format", "csv", status=1).stdout))
    assert list(findings) == ["finding", "who", "start", "end", "detail"]
    assert findings["finding"].tolist() == ["thin end"]
    assert mail.check().to_frame()["status"].tolist() == ["open"]
    assert "--as-of" in cli("check", "mail").stdout
    assert "--as-of" in cli("predict", "mail", "--pairs", "fading").stdout

    store.load("mail", month(rows, 5, 5), append=True)
    assert mail.health().sound and mail.check().to_frame()["status"].tolist() == ["closed"]


def test_a_month_that_was_never_appended_is_named_and_not_judged(store, caplog):
    rows = half_a_year()
    mail = store.load("mail", month(rows, 1, 3), core_match="^m")
    store.load("mail", month(rows, 4, 4), append=True)
    assert "gap" not in caplog.text
    store.load("mail", rows[rows["time"].between("2024-06-01", "2024-06-05")], append=True)
    assert "gap from 2024-04-30 to 2024-06-01" in caplog.text
    assert mail.health().to_frame()["finding"].tolist() == ["gap"]
    tested = mail.evaluate("decay", pairs="existing", horizon="2w", windows=2).per_split()
    assert tested["end"].max() <= pd.Timestamp("2024-05-01", tz="UTC")
    with pytest.raises(cflp.InputError, match="gap"):
        mail.evaluate("decay", pairs="fading", horizon="2w", cutoff="2024-05-05")


def test_a_list_never_expects_more_links_than_there_are_pairs(store):
    result = store.load("full", CASES / "nearly-complete.csv").predict(1000)
    assert len(result.rows) == 57
    assert result.new_links < 57 and result.rows["probability"].sum() < 1.5 * result.new_links


def test_one_mail_to_all_staff_leaves_enrons_forecast_alone(public, store):
    enron = public("email-Enron")
    network, options = enron.network(), {"as_of": "2001-10-01", "horizon": "90d", "check": False}
    members = network.ids[network.roles == 0]
    time = network.clock.time_of(pd.Timestamp("2001-09-30 12:00").timestamp())
    copy = store.load("all-staff", network)
    store.load("all-staff", pd.DataFrame({"source": members[0], "target": members[1:], "time": int(time)}), append=True)
    before, after = (each.predict(20_000, **options).rows["probability"].sum() for each in (enron, copy))
    assert after == pytest.approx(before, rel=0.2)
    findings = copy.health(as_of="2001-10-01").to_frame()
    assert findings.query("finding == 'mass mail'")["who"].tolist() == [members[0]]
    assert 25 <= sum(findings["finding"] == "went quiet") <= 40


def test_a_new_address_is_offered_in_the_form_that_merges_it(store, cli):
    names = {"m3": "ada.king@firm.example", "m4": "bo.chen@firm.example"}
    later = {"m3": "a..king@firm.example", "m4": "cy.chen@firm.example"}  # one moved, and one left a namesake the job
    rows = half_a_year()
    rows = pd.concat([month(rows, 1, 4).replace(names), month(rows, 5, 6).replace(later)])
    mail = store.load("mail", rows, core_match="^m|ada|bo", all_recorded=True)
    assert mail.health().aliases.to_numpy().tolist() == [["a..king@firm.example", "ada.king@firm.example"]]
    Path("aliases.csv").write_text(cli("health", "mail").stdout.split("\n\n")[-1])
    cli("load", "mail", "--append", "--aliases", "aliases.csv")
    assert mail.health().to_frame()["who"].tolist() == ["bo.chen@firm.example"]


@pytest.mark.parametrize("as_of", [None, "2001-10-01"])
def test_enrons_new_addresses_are_found(public, as_of):
    details = public("email-Enron").health(as_of=as_of).to_frame()["detail"]
    offers = dict(details.str.extract(r"(\S+)@enron.com: .* now (\S+)@").dropna().to_numpy())
    assert (offers["steven.kean"], offers["james.steffes"]) == ("j..kean", "d..steffes")
    # Most of Enron's new addresses have a middle initial in place of the first name.
    assert np.mean([new[1] == "." for new in offers.values()]) >= 0.8


def test_via_starts_with_the_colleagues_who_know_the_outsider_best(store):
    rows = half_a_year()
    listed = store.load("mail", rows, core_match="^m").predict(30, pairs="fringe", score="ra", check=False).rows
    contacts = rows.groupby(["target", "source"]).size()
    ends = [contacts[row.target][[row.via[0], row.via[-1]]].tolist() for row in listed.itertuples()]
    assert all(best >= worst for best, worst in ends) and any(best > 3 * worst for best, worst in ends)


def test_who_is_a_robot_as_of_a_date_does_not_rest_on_a_later_answer(store):
    rows = half_a_year().set_axis(["from", "to", "time"], axis=1)
    rows[["from", "to"]] += "@firm.example"
    feed = pd.DataFrame({"from": "ada@feed.example", "to": "m1@firm.example", "time": rows["time"][::40]})
    answer = pd.DataFrame({"from": ["m1@firm.example"], "to": "ada@feed.example", "time": rows["time"].max()})
    mail = store.load("mail", pd.concat([rows, feed, answer]), core_match="^m")
    options = {"pairs": "existing", "score": "decay", "check": False, "for_": "m1@firm.example"}
    assert "ada@feed.example" in set(mail.predict(100, **options).rows["target"])
    assert "ada@feed.example" not in set(mail.predict(100, as_of="2024-05-01", **options).rows["target"])
