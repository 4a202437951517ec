from importlib.resources import files

import pytest
from support.builders import RULE_TREES

from sentree.engine import InputError, make_plan
from sentree.engine.networks.architectures import ARCHITECTURES
from sentree.engine.networks.own_cells import load_cell
from sentree.engine.networks.parameter_names import describe_parameter, parameter_groups


def descriptions(arch, **settings):
    program = make_plan(RULE_TREES, arch=arch, dim=4, embed=4, **settings).start.program
    return {parameter.name: describe_parameter(program, parameter.name) for parameter in program.parameters}


def test_the_tensor_network_is_told_in_its_papers_words():
    assert descriptions("rntn") == {
        "L": "word vectors",
        "W": "composition matrix",
        "b": "composition bias",
        "V": "tensor",
        "Ws": "classifier matrix",
        "bs": "classifier bias",
    }


@pytest.mark.parametrize(
    ("arch", "name", "words"),
    [
        ("treelstm", "U_fl", "left forget gate's matrix"),
        ("treelstm", "b_iW", "input gate's bias for words"),
        ("lstm", "W_f.1", "forget gate's input matrix"),
        ("lstm", "U_u.1", "candidate's recurrent matrix"),
        ("gru", "U_n.1", "candidate's recurrent matrix"),
        ("rnn", "U_h.1", "recurrent matrix"),
    ],
)
def test_a_weight_is_named_for_the_gate_that_it_feeds(arch, name, words):
    assert descriptions(arch)[name] == words


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_no_two_parameters_are_told_alike(arch):
    told = descriptions(arch)
    assert len(set(told.values())) == len(told)


def test_layers_and_directions_are_told_apart():
    told = descriptions("gru", layers=2, bidirectional=True)
    assert told["W_z.2r"] == "update gate's input matrix, layer 2 ←"
    assert len(set(told.values())) == len(told)


def test_a_users_cell_is_told_by_its_own_names():
    told = descriptions(load_cell(str(files("sentree.resources") / "cells" / "tree.py")))
    assert told["G"] == "gate's matrix"
    assert told["b"] == "candidate's bias"


def test_a_gated_cells_many_parameters_fall_under_a_few_headings():
    groups = parameter_groups(make_plan(RULE_TREES, arch="gru", dim=4, embed=4).start.program)
    assert list(groups) == ["word vectors", "input matrices", "biases", "recurrent matrices", "classifier"]
    assert groups["recurrent matrices"] == ["U_r.1", "U_z.1", "U_n.1"]


def test_an_unknown_name_is_refused(small_model):
    with pytest.raises(InputError, match="no parameter Q"):
        describe_parameter(small_model.program, "Q")
