import random
import tracemalloc

import numpy as np
import pytest
from nltk.lm import KneserNeyInterpolated, Vocabulary

from sentree.engine import (
    Examples,
    InputError,
    LossChoice,
    TrainingRun,
    evaluate,
    gradient_flow,
    inspect_sequence,
    load_model,
    make_sequence_plan,
    read_examples,
    save_model,
    train,
)
from sentree.engine.data.examples import Texts
from sentree.engine.readers.exercises import generate
from sentree.engine.tasks.registry import task_named
from sentree.engine.tasks.requests import TrainingRequest
from sentree.engine.training.trainer import Trainer

SMALL = {"dim": 32, "embed": 16, "threads": 1, "device": "cpu"}


def random_lines(seed, count, letters="abcde"):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, range(1, len(letters) + 1), k=rng.randint(1, 9))) for _ in range(count)]


def as_text(lines, **facts):
    return Examples("char", Texts.of(lines), task="lm", **facts)


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("discount", [0, 0.7])
def test_kneser_ney_distributions_sum_to_one(order, discount):
    model = train(as_text(random_lines(0, 300)), arch="ngram", order=order, discount=discount)
    for context in ("", "a", "edc", "aaaaaa", "??", "e?"):
        chances = dict(model.likeliest(context, most=100))
        assert (sum(chances.values()), min(chances.values()) > 0) == (pytest.approx(1), True)
        assert 2 ** -model.surprisals(context + "b")[-2][1] == pytest.approx(chances["b"])


@pytest.mark.parametrize("order", [2, 3, 4])
def test_kneser_ney_agrees_with_nltk(order):
    lines, unseen = random_lines(1, 60), random_lines(2, 20)
    model = train(as_text(lines), as_text([]), arch="ngram", order=order, discount=0.75)
    # NLTK has no symbol for unseen tokens, and the mass that Sentree saves for one is tiny but not nothing.
    grams = [(model.weights[f"keys_{n}"], model.weights[f"counts_{n}"]) for n in range(1, order + 1)]
    peer = KneserNeyInterpolated(order, discount=0.75, vocabulary=Vocabulary("^$abcde"))

    def windows(line):
        padded = "^" * (order - 1) + line + "$"
        return [tuple(padded[end - order : end]) for end in range(order, len(padded) + 1)]

    peer.fit([[window[cut:] for window in windows(line) for cut in range(order)] for line in lines])
    spared = 0.75 / grams[0][1].sum() / model.classes
    for line in unseen:
        expected = [peer.score(window[-1], window[:-1]) for window in windows(line)]
        assert [2**-bits for _, bits in model.surprisals(line)] == pytest.approx(expected, abs=1.001 * spared)


@pytest.mark.parametrize("arch", ["lstm", "ngram"])
def test_a_language_model_learns_samples_and_survives_its_file(arch, tmp_path):
    text = as_text(["one two three"] * 200, running=True)
    model = train(text, arch=arch, **({} if arch == "ngram" else {"epochs": 30, "batch": 4, "window": 10, **SMALL}))
    save_model(model, tmp_path / "m", compact=True)
    again = load_model(tmp_path / "m")
    assert again.evaluate(text).value == pytest.approx(model.evaluate(text).value, rel=0.01)
    assert again.evaluate(text).value < 1.2
    assert again.sample("one t", 12, temperature=0) == "wo three\none"
    assert (
        again.sample(temperature=5, seed=1)
        == again.sample(temperature=5, seed=1)
        != again.sample(temperature=5, seed=2)
    )
    edited = inspect_sequence(again, "one twe three", before="one two three")
    shifts = [caption.remark for caption in edited.wording.captions]
    assert edited.surprisals.argmax() == 6
    assert not any(shifts[:7])  # what comes before the edit cannot change, and the new letter has no earlier figure
    assert arch == "lstm" or shifts[7].startswith("+")
    assert edited.likeliest(6)[0][0] == "o"


def test_a_run_on_running_text_resumes_mid_epoch_to_the_same_model(tmp_path):
    text = as_text(random_lines(0, 500), running=True)
    plan = make_sequence_plan(text, epochs=2, batch=4, window=8, dim=8, threads=1)
    cut = TrainingRun(plan, device="cpu", checkpoint=tmp_path / "c", paused=True)
    for _ in range(5):
        cut.step()
    cut.stop()
    cut.wait()
    resumed = TrainingRun(
        task_named("lm").resumed_plan(tmp_path / "c", TrainingRequest(text)),
        device="cpu",
        checkpoint=tmp_path / "c",
        resume=True,
    )
    for run, name in ((resumed, "resumed"), (TrainingRun(plan, device="cpu"), "whole")):
        save_model(run.result(), tmp_path / name)
    assert (cut.latest.step, (tmp_path / "resumed").read_bytes()) == (5, (tmp_path / "whole").read_bytes())


def test_a_long_text_needs_no_more_memory_than_its_tokens():
    tokens = 4_000_000
    text = Examples(
        "char",
        Texts(np.array([0, tokens], np.int32), np.arange(tokens, dtype=np.int32) % 3, "abc"),
        task="lm",
        running=True,
    )
    plan = make_sequence_plan(text, text.take([]), dim=16, threads=1)
    with plan.start.open("cpu", 1) as executor:
        tracemalloc.start()
        Trainer(plan, executor).advance(3)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 24 * tokens  # a graph of it all would take over 140 bytes a token


@pytest.mark.parametrize("level", ["word", "char"])
def test_only_a_bidirectional_tagger_sees_the_next_word(level):
    def tagged(lines):
        return Examples(level, Texts.of(lines), Texts.of(line[1:].upper() + "." for line in lines), task="tag")

    seen = random_lines(0, 400)
    examples = tagged(seen)
    unseen = tagged([line for line in random_lines(1, 200) if line not in seen])
    one_way, both = (train(examples, bidirectional=way, epochs=25, dropout=0, **SMALL) for way in (False, True))
    assert both.evaluate(unseen).value > 98 > 60 > one_way.evaluate(unseen).value
    assert both.tag("a b c") == [[("a", "B"), ("b", "C"), ("c", ".")]]


def test_recall_and_the_gradient_that_reaches_the_letter():
    lstm, rnn = (train("recall", arch=arch, epochs=4, device="cpu") for arch in ("lstm", "rnn"))
    test = read_examples("recall", "seq2seq").split("test")
    assert lstm.evaluate(test).value > 98 > 30 > rnn.evaluate(test).value
    for beam in (1, 3):
        assert lstm.translate(test.take(range(200)), beam) == [test.answers[i][0] for i in range(200)]
    source = "".join(test.inputs[0])
    kept, lost = (
        flow[-1] / flow[0] for flow in (gradient_flow(one, source, answer=test.answers[0]) for one in (lstm, rnn))
    )
    assert kept > 100 * lost
    steps = inspect_sequence(lstm, source, LossChoice(0))
    np.testing.assert_allclose(lstm.sentence_vectors(source)[0], steps.states.vector(len(source) - 1).value, atol=1e-5)
    assert steps.states.gradient_norms[len(source) + 1] == 0  # after the chosen output


@pytest.mark.parametrize("shape", [{}, {"layers": 2, "bidirectional": True}])
def test_an_arrow_carries_only_the_gradient_from_the_step_that_it_leads_to(shape):
    model = make_sequence_plan(read_examples("reverse", "seq2seq"), arch="gru", dim=8, **shape).start
    steps = inspect_sequence(model, "abc", LossChoice(0), answer="cba")
    edges, norms = (one[steps.shape.top_forward] for one in (steps.states.edge_gradients, steps.states.gradient_norms))
    np.testing.assert_allclose(edges[:3], norms[:3], rtol=1e-5)  # nothing else reads the encoder's top layer
    assert edges[:3].all()
    assert norms[3] > 0 == edges[3:].max()  # the first output's gradient comes from above, not from later steps


def test_the_sums_to_test_on_are_unseen_either_way_round():
    made = generate("addition")
    pairs = {name: {frozenset(source.split("+")) for source, _ in own} for name, own in made.items()}
    assert pairs["train"].isdisjoint(pairs["test"] | pairs["dev"])
    assert all(sum(map(int, source.split("+"))) == int(target) for source, target in made["test"])


def test_making_an_exercise_reports_steady_progress():
    shares = []
    read_examples("reverse", "seq2seq", progress=shares.append)
    assert 0 <= np.diff([0, *shares, 1]).min() <= np.diff([0, *shares, 1]).max() < 0.05


def test_a_few_lines_keep_their_rare_words_and_unknown_ones_are_counted():
    lines = Examples(
        "word", Texts.of(line.split() for line in ("i am here", "here i am", "we like green tea")), task="lm"
    )
    model = train(lines, arch="ngram", order=2)
    assert "tea" in model.vocabulary
    assert model.evaluate(model.as_examples("we like black tea")).summary.endswith("(20.0% unknown)")


def test_a_model_or_setting_for_another_task_is_named(sample):
    model = train(sample, task="lm", arch="ngram")
    for attempt, cause in (
        (lambda: evaluate(model, sample), "for language modelling .*not for sentiment"),
        (lambda: model.evaluate(read_examples(sample, "tag")), "for language modelling, but .* --task tag"),
        (lambda: train(sample, task="tag", start="rntn"), "for sentiment .*not for tagging"),
        (lambda: train(sample, task="lm", arch="rntn"), "rntn is not for language modelling"),
        (lambda: train(sample, task="tag", arch="ngram"), "ngram is not for tagging"),
        (lambda: train(sample, task="lm", bidirectional=True), "no setting bidirectional"),
        (lambda: train(sample, level="char"), "no setting level in sentiment"),
    ):
        with pytest.raises(InputError, match=cause):
            attempt()
