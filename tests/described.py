"""Features and shortlists of small graphs, as the learner makes them."""

from dataclasses import replace

from cflp_graph.scores.auto import recipes
from cflp_graph.scores.auto.features.moment import Moment
from cflp_graph.scores.auto.features.table import FeatureTable
from cflp_graph.scores.auto.learn import shortlist_of


def shortlist(graph, task, **sizes):
    recipe = recipes.recipe_for(graph, task, None)
    recipe = replace(recipe, sizes=replace(recipe.sizes, **sizes))
    return shortlist_of(recipe, Moment(graph, task), task.candidates(graph))


def table_of(family, graph, task, first, second):
    return FeatureTable.of(family(Moment(graph, task)).columns(first, second))


def with_places(monkeypatch, places):
    """Every kind of new links gets a shortlist this long, as on a large core."""
    monkeypatch.setattr(recipes, "MOST_CORE_FOR_ALL_PAIRS", 100)
    monkeypatch.setattr(recipes, "PLACES_ON_A_LARGE_CORE", places)
    monkeypatch.setattr(
        recipes, "OUTSIDERS", replace(recipes.OUTSIDERS, sizes=replace(recipes.OUTSIDERS.sizes, places=places))
    )
