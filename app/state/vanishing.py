"""The guided example of vanishing and exploding gradients. Every curve in it is trained on the spot."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .session import Session

_PACE = 50
# Plain SGD with nothing to steady it, since AdaGrad would hide what the size of a gradient does.
SHARED = {"dim": 48, "embed": 32, "epochs": 12, "optimizer": "sgd", "learning_rate": 0.1, "word_rate": 5}
SHARED |= {"dropout": 0, "cell_dropout": 0, "l2": 0, "threads": 1}


class GuidedRun(NamedTuple):
    name: str
    settings: dict[str, Any]
    story: str


GUIDED_RUNS = (
    GuidedRun(
        "RNN, small weights",
        {"arch": "rnn", "gain": 0.5, "clip": 0, "learning_rate": 0.02},
        "Going back from the loss, each step multiplies the gradient by the same matrix. With small weights it "
        "vanishes: the first words teach this network almost nothing.",
    ),
    GuidedRun(
        "RNN, large weights",
        {"arch": "rnn", "activation": "relu", "gain": 1.8, "clip": 0},
        "With large weights the gradient grows at each step back, as its line shows for its first weights. Sooner "
        "or later one huge step wrecks the network, and the run stops.",
    ),
    GuidedRun(
        "Large weights, clipped",
        {"arch": "rnn", "activation": "relu", "gain": 1.8, "clip": 15},
        "The same network, but a gradient longer than 15 is cut down to 15. Triangles mark those steps. Now it "
        "learns. Clipping cures explosions; it does nothing for vanishing.",
    ),
    GuidedRun(
        "ReLU from identity",
        {"arch": "rnn", "activation": "relu", "init": "identity", "clip": 15, "learning_rate": 0.005},
        "ReLU units whose matrix begins as the identity pass the gradient back unchanged at first, so its line "
        "starts level. Nothing makes it stay so.",
    ),
    GuidedRun(
        "LSTM",
        {"arch": "lstm", "gain": 1, "clip": 15, "root_weight": 2},
        "An LSTM's memory is added to, not multiplied by a matrix, and forget gates decide how much is kept. Its "
        "gradient reaches the first word without exploding. Click a step to see its gates.",
    ),
)


def begin(session: Session) -> None:
    def show_longest_sentence() -> None:
        session.show_sentence(int(np.diff(session.sentences.corpus.treebank.starts).argmax()))
        session.open_models.compare_with(None)
        session.overlay.tick(set())
        session.focus.draw_as_chain(True)
        _play(session, 0)

    session.open_treebank("sample", then=show_longest_sentence)


def _play(session: Session, number: int) -> None:
    guided = GUIDED_RUNS[number]
    training = session.training
    if training.busy and not (training.entry and training.entry.disposable):
        return  # the user's own run is not the example's to stop
    training.stop(wait=True)
    training.start_example(guided.name, session.sentences.corpus.treebank, SHARED | guided.settings, _PACE)
    session.notices.narrate(number, len(GUIDED_RUNS), guided.story, partial(_play, session, number + 1))
