import sys

import pytest

from critiquing.contract import check_recommender
from critiquing.contract.catalogs import CATALOGS, catalog
from critiquing.reviewers import METHODS, fit, restore
from critiquing.types import InputError
from explain.actions import Start
from explain.categories import RULES
from explain.categories.contract import check_rule
from explain.conversation import advance
from explain.settings import Settings
from explain.snapshot import Snapshot
from tests.plugins import DOCS, Packages

BLAMED = "from the package recsite-well-liked 0.1"


def changed(old, new):
    assert old in Packages.SOURCE
    return Packages.SOURCE.replace(old, new)


def first_page(**settings):
    return advance(Snapshot.of(*catalog()), Settings(**settings), None, Start()).page


def test_the_documented_plugin_keeps_the_contract_and_makes_the_page(packages):
    packages.install()
    check_recommender("well-liked")
    check_rule("commonest")
    page = first_page(recommender="well-liked", rule="commonest", candidates="recommender", k=8)
    assert set(page.shown) == set(fit("well-liked", *catalog()).top({}, 8))
    assert {len(each.tradeoffs) for each in page.categories} == {1}
    assert f"on {len(CATALOGS)} small" in (DOCS / "plugins.md").read_text()


@pytest.mark.parametrize("rule", RULES)
def test_our_own_rules_keep_the_contract(rule):
    check_rule(rule)


def test_a_plugin_is_imported_only_when_it_is_asked_for(packages):
    packages.install()
    first_page()
    assert "well-liked" in METHODS.names() and "well-liked" not in METHODS
    assert "well_liked" not in sys.modules
    assert list(METHODS.with_plugins()) == [*METHODS, "well-liked"]


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("rule = None", "no attribute 'recommender'"),
        ("recommender = len", "is not a critiquing.reviewers.Method"),
    ],
)
def test_a_broken_plugin_names_its_package_and_harms_nothing_else(packages, source, why):
    packages.install(source)
    with pytest.raises(InputError, match=f"{BLAMED} cannot be loaded: .*{why}"):
        METHODS["well-liked"]
    assert METHODS.with_plugins() == METHODS and why in METHODS.broken()[0]
    assert first_page().top


def test_what_a_plugin_raises_names_its_package(packages):
    packages.install(changed("    rows = ", "    1 / 0\n    rows = ").replace("return We", "We"))
    with pytest.raises(InputError, match=f"{BLAMED} failed: .*must return a WellLiked"):
        fit("well-liked", *catalog())
    with pytest.raises(InputError, match=f"{BLAMED} failed: ZeroDivisionError"):
        first_page(rule="commonest")


def test_no_name_is_taken_over(packages):
    names = dict.fromkeys(["popular", "well-liked", "two words"], "well_liked:recommender")
    packages.install()
    packages.install(name="rival", **{"entry-points": {"recsite.recommenders": names}})
    assert METHODS["popular"].title == "Most popular"
    ours, odd, shared = METHODS.broken()
    assert "Recsite's own" in ours and "up to 40 letters" in odd
    assert BLAMED in shared and "rival 0.1" in shared


def test_a_stored_fit_is_refused_once_the_plugin_has_changed(packages):
    products, reviews = catalog()
    packages.install()
    arrays = fit("well-liked", products, reviews).arrays()
    for change in ({"version": "0.2"}, {"source": changed("> 3", "> 4")}):
        packages.install(**change)
        with pytest.raises(InputError, match="has changed since it was fitted"):
            restore("well-liked", products, arrays)
    packages.install()
    assert (restore("well-liked", products, arrays).praise == arrays["praise"]).all()


def test_stored_settings_open_without_their_plugin_but_new_ones_do_not():
    assert Settings.stored({"recommender": "gone"}).recommender == "gone"
    with pytest.raises(ValueError, match="install its package"):
        Settings(recommender="gone")


@pytest.mark.parametrize(
    ("old", "new", "promise"),
    [
        ("scores[:, self.products.family]", "scores", "families: scores must be equal"),
        ("np.nan_to_num(queries, nan=1)", "queries", "finite"),
        ("return scores", "return -scores", "never be negative"),
        ("products, praise)", "products, praise / (1 // bool(len(reviews))))", "no reviews: Zero"),
        ("products, praise)", "products, praise + np.random.default_rng().random())", "same seed"),
        ("products, praise)", "products, {})", "`praise` must be an array"),
        ("among.with_opinions", "True", "no opinion|true of every"),
        ("[: among.z]", "", "1 to `z` members"),
        ("np.flatnonzero(holds[:, column])", "np.arange(len(rows))", "true of every member"),
        (" * is_gain(among.products)", "", "name a gain"),
    ],
)
def test_the_contract_names_a_broken_promise(packages, old, new, promise):
    packages.install(changed(old, new))
    with pytest.raises(AssertionError, match=promise):
        check_recommender("well-liked")
        check_rule("commonest")
