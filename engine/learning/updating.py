"""What is shown and said while the weights move: grids of numbers, and one weight followed through them."""

import html
from typing import NamedTuple

import numpy as np

from ...kernels.ops import Kind, Parameter
from ..networks.architecture import WORD_TABLE
from ..networks.parameter_names import describe_parameter
from .calculus import Numbers, summed_share, users_of
from .narration import DELTA, TRANSPOSED, Narration, listed, place_of
from .notation import factor, figure, parameter_symbol, symbols_for
from .walkthrough import Act, Moment, Walkthrough

_MOST_WORDS = 8


class Choice(NamedTuple):
    """The weight that is followed. Each number wraps round to fit the grid that is shown."""

    parameter: Parameter
    row: int = 0
    column: int = 0
    slice_number: int = 0  # of a tensor


class Grid(NamedTuple):
    title: str
    numbers: Numbers
    scale: float  # the size that gets the full colour


class Update:
    """One moment of the update."""

    def __init__(self, walkthrough: Walkthrough, moment: Moment, choice: Choice) -> None:
        self._walkthrough = walkthrough
        self._step = walkthrough.step
        self._moment = moment
        self._parameter = choice.parameter
        self._slice = choice.slice_number % choice.parameter.shape[0]
        self.name = WORD_TABLE if moment.act is Act.MOVE_WORDS else choice.parameter.name
        self._word_rows = self._words_that_moved() if moment.act is Act.MOVE_WORDS else []
        self.row_titles = [self._step.before.model.vocabulary.words[row] for row in self._word_rows]
        self._gradient = self._as_grid(self._step.narrow_gradients[self.name])
        self.cell = (choice.row % self._gradient.shape[0], choice.column % self._gradient.shape[1])
        self.grids = self._shares() if moment.act is Act.SHARE else self._move()

    @property
    def index(self) -> tuple[int, ...]:
        """Of the followed weight, in its whole array."""
        row, column = self.cell
        if self._word_rows:
            return self._word_rows[row], column
        if self._parameter.kind is Kind.TENSOR:
            return self._slice, row, column
        return (row,) if self._parameter.kind is Kind.BIAS else self.cell

    @property
    def weight(self) -> str:
        """The followed one, as HTML."""
        places = [html.escape(self.row_titles[self.cell[0]]), self.cell[1]] if self._word_rows else self.index
        return f"{parameter_symbol(self.name)}[{', '.join(map(str, places))}]"

    def tell(self) -> Narration:
        if self._moment.act is Act.SHARE:
            return self._tell_share()
        return self._tell_outcome() if self._moment.act is Act.PREDICT_AGAIN else self._tell_move()

    def _words_that_moved(self) -> list[int]:
        lengths = np.linalg.norm(self._step.narrow_gradients[WORD_TABLE], axis=1)
        rows = set(self._step.before.model.vocabulary.rows(self._step.tree.tokens).tolist())
        return sorted(rows, key=lambda row: -lengths[row])[:_MOST_WORDS]

    def _as_grid(self, array: Numbers) -> Numbers:
        if self._word_rows:
            return array[self._word_rows]
        return array[self._slice, :, :] if array.ndim == 3 else array.reshape(len(array), -1)

    def _shares(self) -> list[Grid]:
        sites = self._walkthrough.sites
        site = self._moment.site
        scale = _largest(self._gradient)
        return [
            Grid("this node's share", summed_share(self._parameter, [site], self._slice), scale),
            Grid("the gradient so far", summed_share(self._parameter, sites[sites.index(site) :], self._slice), scale),
        ]

    def _move(self) -> list[Grid]:
        before = self._as_grid(self._walkthrough.weights[self.name])
        after = self._as_grid(self._step.after.model.weights[self.name])
        return [
            Grid("before", before, _largest(before)),
            Grid("gradient", self._gradient, _largest(self._gradient)),
            Grid("after", after, _largest(before)),
        ]

    def _tell_share(self) -> Narration:
        site = self._moment.site
        symbol = parameter_symbol(self.name)
        what = describe_parameter(self._step.before.model.program, self.name)
        heading = f"Update: the share of {place_of(self._walkthrough, site)}"
        share, so_far = (grid.numbers[self.cell] for grid in self.grids)
        numbers = f"{DELTA}{self.weight}:&ensp;{figure(so_far - share)} + {factor(share)} = <b>{figure(so_far)}</b>"
        users = users_of(self._parameter, [site])
        if not users:
            return Narration(heading, f"{DELTA}{symbol} += 0", f"This node does not use the {what}.", numbers)
        symbols = symbols_for(site, self._walkthrough.shape)
        terms = []
        for user in users:
            delta = f"{DELTA}{symbols[user]}"
            x = symbols[user.inputs[0]]
            forms = {Kind.MATRIX: f"{delta} {x}{TRANSPOSED}", Kind.TENSOR: f"{delta}<sub>k</sub> {x} {x}{TRANSPOSED}"}
            terms.append(forms.get(self._parameter.kind, delta))
        piece = "<sub>k</sub>" if self._parameter.kind is Kind.TENSOR else ""
        rule = "the error itself" if self._parameter.kind is Kind.BIAS else "a weight's input times its output's error"
        sentence = f"Many nodes use the same {what}, so its gradient is the sum of their shares. A share is {rule}."
        return Narration(heading, f"{DELTA}{symbol}{piece} += {' + '.join(terms)}", sentence, numbers)

    def _tell_move(self) -> Narration:
        symbol = parameter_symbol(self.name)
        before, gradient, after = (grid.numbers[self.cell] for grid in self.grids)
        rate = figure(self._step.rate)
        numbers = f"{self.weight}:&ensp;{figure(before, 4)} − {rate} × {factor(gradient)} = <b>{figure(after, 4)}</b>"
        if self._word_rows:
            heading = "Update: the words move"
            furthest = listed([f"“{word}”" for word in self.row_titles[:2]])
            sentence = f"Of all the word vectors, only this sentence's move. Here {furthest} moved furthest."
        else:
            heading = f"Update: the {describe_parameter(self._step.before.model.program, self.name)} moves"
            sentence = "The gradient points the way that would raise the loss, so each weight steps the other way."
        return Narration(heading, f"{symbol} ← {symbol} − rate × {DELTA}{symbol}", sentence, numbers)

    def _tell_outcome(self) -> Narration:
        step = self._step
        if step.loss_after < step.loss:
            sentence = (
                "With the new weights the loss is lower. Training is this step, over and over, on many sentences."
            )
        else:
            sentence = "The loss did not fall, since the step was too long and went past the dip. Try a smaller rate."
        numbers = f"The loss was {figure(step.loss, 4)}, and is now <b>{figure(step.loss_after, 4)}</b>"
        return Narration(
            "The same sentence, predicted again", "loss = Σ −log <i>p</i><sub>label</sub>", sentence, numbers
        )


def _largest(numbers: Numbers) -> float:
    return float(np.abs(numbers).max())
