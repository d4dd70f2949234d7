"""Runs the table network."""

from etv_beam.runtime.litert import load_runner
from etv_beam.runtime.pools import shared_pool
from etv_beam.structure.artwork import Artwork
from etv_beam.structure.sheet import Sheet
from etv_beam.structure.tables.features import features_of
from etv_beam.structure.tables.graph import Graph, routes
from etv_beam.structure.tables.verdicts import Verdicts
from etv_beam.weights import TABLES_INT8_FILE


def judge(sheet: Sheet, graph: Graph, artwork: Artwork) -> Verdicts:
    features = features_of(sheet, graph, artwork)
    with shared_pool(load_runner, str(TABLES_INT8_FILE)).borrow() as run:
        return Verdicts(**run(features=features, routes=routes(graph.links)))
