"""Each task's graph against its equations in float64, on every backend."""

from dataclasses import replace

import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_weights

from sentree.engine import Examples, make_sequence_plan
from sentree.engine.data.examples import Texts
from sentree.engine.networks.initial import empty_slots
from sentree.engine.tasks.sequences import network as sequence_network
from sentree.engine.training.trainer import Trainer
from sentree.kernels.executor import Bank

WORDS = Texts.of([["ab", "c", "ab"], ["c"], ["b", "ab", "c", "b"]])
ANSWERS = {"lm": None, "tag": Texts.of(["xyx", "z", "yxzz"]), "seq2seq": Texts.of(["xy", "zzx", "y"])}


def random_model(rng, examples, **settings):
    start = make_sequence_plan(examples, examples, dim=3, embed=2, dropout=0, cell_dropout=0, **settings).start
    return replace(start, weights=random_weights(start.program, rng) | empty_slots(start.program))


def plain_loss(model, weights, words, answer):
    settings, rows = model.settings, [model.vocabulary.row(one) for one in model.symbols_of(words)]
    targets = [model.outputs.row(one) for one in answer] if answer else rows
    if settings.task == "tag":
        states, _ = oracle.read_sequence(weights, settings, weights["L"][rows])
        sizes = np.array([len(word) + 1 if settings.level == "char" else 1 for word in words])
        firsts, lasts = np.cumsum(sizes) - sizes, np.cumsum(sizes) - 1 - (settings.level == "char")
        vectors = np.hstack([own[places] for own, places in zip(states[-1], (lasts, firsts), strict=False)])
    else:
        table, first, suffix = weights["L"], None, ""
        if answer:
            table, first, suffix = weights["L_out"], oracle.read_sequence(weights, settings, table[rows])[1], "d"
        one_way = replace(settings, bidirectional=False)
        vectors = oracle.read_sequence(weights, one_way, table[[1, *targets]], first=first, suffix=suffix)[0][-1, 0]
        targets = [*targets, 1]
    return oracle.cross_entropy(np.array([oracle.softmax(weights["Ws"] @ h + weights["bs"]) for h in vectors]), targets)


@pytest.mark.parametrize(
    ("task", "level", "settings"),
    [
        ("lm", "word", {"arch": "lstm", "layers": 2}),
        ("lm", "word", {"arch": "rnn", "activation": "sigmoid"}),
        ("tag", "word", {"arch": "gru"}),
        ("tag", "char", {"arch": "lstm", "layers": 2, "bidirectional": True}),
        ("seq2seq", "word", {"arch": "lstm", "layers": 2, "bidirectional": True}),
        ("seq2seq", "word", {"arch": "gru"}),
    ],
)
def test_losses_and_gradients(device, rng, task, level, settings):
    examples = Examples(level, WORDS, ANSWERS[task], task=task)
    model = random_model(rng, examples, **settings)
    weights = in_float64(model.file_tensors())

    def loss():
        return sum(plain_loss(model, weights, WORDS[i], ANSWERS[task] and ANSWERS[task][i]) for i in range(len(WORDS)))

    with model.open(device, 1) as executor:
        assert model.score(examples, executor.infer).bits * np.log(2) == pytest.approx(loss(), rel=1e-4)
        gradients = executor.parameter_gradients(model.unroll(examples).graph)
    for name, tensor in weights.items():
        direction = rng.normal(size=tensor.shape)
        expected = oracle.directional_difference(loss, tensor, direction)
        assert (gradients[name] * direction).sum() == pytest.approx(expected, rel=2e-3, abs=1e-4), name


def test_running_text_carries_its_state_across_windows(device, rng, monkeypatch):
    text = Examples("char", Texts.of(["abcabbca", "cab", "bbacabca"]), task="lm", running=True)
    model = random_model(rng, text, layers=2, window=4, batch=1, learning_rate=0)
    inputs, targets, _ = model.stream(text)
    weights = in_float64(model.weights)
    states = oracle.read_sequence(weights, model.settings, weights["L"][inputs])[0][-1, 0]
    exact = np.array(
        [-np.log(oracle.softmax(weights["Ws"] @ h + weights["bs"])[t]) for h, t in zip(states, targets, strict=True)]
    )
    monkeypatch.setattr(sequence_network, "MOST_ROWS_AT_ONCE", 5)
    plan = replace(make_sequence_plan(text, text, window=4, batch=1), start=model)
    np.testing.assert_allclose(model.surprisals_of(text, device, 1) * np.log(2), exact, rtol=1e-4)
    with model.open(device, 1) as executor:
        trainer = Trainer(plan, executor)
        while trainer.step < 2 * plan.steps_per_epoch:
            trainer.advance(2)
        np.testing.assert_array_equal(executor.read(Bank.WEIGHTS)["U_f.1"], model.weights["U_f.1"])
    windows = [part.mean() for part in np.split(exact, range(4, len(exact), 4))]
    np.testing.assert_allclose(trainer.history.curves().loss, 2 * windows, rtol=1e-4)


def test_a_beam_gives_each_output_its_true_probability(device, rng):
    examples = Examples("word", WORDS, ANSWERS["seq2seq"], task="seq2seq")
    model = random_model(rng, examples, layers=2, bidirectional=True)
    weights = in_float64(model.weights)
    with model.open(device, 1) as executor:
        greedy, beams = (model.decode(WORDS, width, executor.infer) for width in (1, 6))
    for place, ranked in enumerate(beams):
        ended = [one for one in ranked if 0 < len(one.symbols) < 3 * len(WORDS[place]) + 30]
        outputs = [[model.outputs.words[row] for row in one.symbols] for one in ended]
        expected = [-plain_loss(model, weights, WORDS[place], output) for output in outputs]
        assert len({one.symbols for one in ranked}) == 6 >= len(ended) > 0
        assert [one.log_probability for one in ended] == pytest.approx(expected, rel=1e-3)
        assert ranked[0].log_probability >= greedy[place][0].log_probability - 1e-5
