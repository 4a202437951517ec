"""Trees as NetworkX graphs, with their node states, and as GraphML."""

__lazy_modules__ = ["networkx"]

import io
from typing import Any

import networkx as nx
import numpy as np

from ..data.predictions import Prediction
from ..data.trees import NO_NODE, UNLABELLED, Tree
from ..errors import InputError
from ..inspection.inspection import Inspection
from ..outputs import FileKind, write_output, xml_text
from ..storage import PathLike

_SIDES = ("left", "right")


def to_networkx(source: Tree | Prediction) -> "nx.DiGraph[int]":
    """Edges run from parent to child and have a `side`. Nodes have what is known of them, as in `predict`'s JSON."""
    if isinstance(source, Inspection) and not source.on_tree:
        source = source.tree  # a sequence model has no answers for the tree's nodes
    tree = source if isinstance(source, Tree) else source.tree
    columns: dict[str, Any] = {}
    if isinstance(source, Prediction):
        columns |= {"label": source.labels.tolist(), "probabilities": source.probabilities}
    if isinstance(source, Inspection) and source.states:
        columns |= {"activation": source.activations, "gradient": source.gradients}
    graph: nx.DiGraph[int] = nx.DiGraph(text=tree.text)
    if tree.classes:
        graph.graph["classes"] = tree.classes
    for node, (start, end) in enumerate(tree.spans):
        graph.add_node(node, start=start, end=end, **{name: column[node] for name, column in columns.items()})
        if not tree.children(node):
            graph.nodes[node]["word"] = tree.tokens[start]
        if tree.labels[node] != UNLABELLED:
            graph.nodes[node]["gold"] = tree.labels[node]
        graph.add_edges_from(
            (node, child, {"side": side}) for child, side in zip(tree.children(node), _SIDES, strict=False)
        )
    return graph


def from_networkx(graph: "nx.DiGraph[Any]") -> Tree:
    """Needs a `word` on each leaf. Children are ordered by their edges' `side`, or else as they were added."""
    if not (len(graph) and graph.is_directed() and nx.is_arborescence(graph)):
        raise InputError("the graph is not a directed tree with edges from parent to child")

    def children(node: Any) -> list[Any]:
        return sorted(graph.successors(node), key=lambda child: graph.edges[node, child].get("side") == "right")

    ordered: nx.DiGraph[Any] = nx.DiGraph()
    ordered.add_nodes_from(graph)
    ordered.add_edges_from((node, child) for node in graph for child in children(node))
    order = list(nx.dfs_postorder_nodes(ordered, next(nx.topological_sort(ordered))))
    numbers = {node: number for number, node in enumerate(order)}
    tokens = []
    left = []
    for node in order:
        below = children(node)
        if len(below) not in (0, 2) or not (below or str(graph.nodes[node].get("word", "")).strip()):
            raise InputError(f"the node {node!r} has neither two children nor a word")
        left.append(numbers[below[0]] if below else NO_NODE)
        tokens += [] if below else [str(graph.nodes[node]["word"])]
    labels = tuple(int(graph.nodes[node].get("gold", UNLABELLED)) for node in order)
    return Tree(tuple(tokens), tuple(left), labels, graph.graph.get("classes"))


def write_graphml(source: Tree | Prediction, path: PathLike) -> None:
    """GraphML has no lists, so each vector is written as numbers separated by spaces."""
    graph = to_networkx(source)
    content = io.BytesIO()
    for facts in (graph.graph, *graph.nodes.values()):
        for name, fact in facts.items():
            if isinstance(fact, np.ndarray):
                facts[name] = " ".join(map(str, fact))
            elif isinstance(fact, str):
                facts[name] = xml_text(fact)
    nx.write_graphml_xml(graph, content, named_key_ids=True)
    write_output(path, FileKind.GRAPHML, content.getvalue())
