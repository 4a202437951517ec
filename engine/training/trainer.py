"""Takes a plan's steps and keeps the best model. It has no clock: how steps are grouped changes nothing."""

import math
from dataclasses import replace

import numpy as np

from ...kernels.executor import Bank, Executor, Method, Noise, UpdateRule
from ...kernels.ops import Kind, Parameter
from ..networks.network import Network
from .history import DevResult, History
from .loss_meter import LossMeter
from .plan import AnyPlan, DevScores

_AVERAGES_PER_EPOCH = 16
_EPSILON = {"sgd": 0.0, "adagrad": 1e-3, "adam": 1e-8}
_HOPELESS = 50  # times the loss of guessing


class DivergedError(ArithmeticError):
    """Training blew up. `model` has the last good weights."""

    def __init__(self, message: str, model: Network) -> None:
        super().__init__(message)
        self.model = model


class Trainer:
    def __init__(self, plan: AnyPlan, executor: Executor) -> None:
        """`executor` holds the plan's starting weights."""
        self.plan = plan
        self.executor = executor
        self.step = 0
        self.learning_rate = plan.settings.learning_rate
        self.best: Network = plan.start  # until an epoch ends, the latest weights that are known to be sound
        self.best_epoch = 0
        self._next_copy = 1.0
        self.history = History(plan.start.program.parameters, plan.steps_per_epoch)
        self.batch_source = plan.batch_source(plan)
        if plan.settings.optimizer == "adagrad" and plan.initial_adagrad_sums:
            executor.write(Bank.SQUARES, plan.initial_adagrad_sums(plan.steps))
        self._score(0, Bank.WEIGHTS)

    @property
    def finished(self) -> bool:
        return self.step >= self.plan.steps

    def model(self, bank: Bank = Bank.WEIGHTS) -> Network:
        return replace(self.best, weights=self.executor.read(bank))

    def result(self) -> Network:
        return replace(self.best, record=self.history.curves().record())

    def advance(self, most_steps: int) -> None:
        """May take fewer. At the end of an epoch it scores the averaged weights on dev."""
        settings = self.plan.settings
        rule = self._rule()
        epoch, done = divmod(self.step, self.plan.steps_per_epoch)
        graph, order, batch = self.batch_source.batches(epoch, done, most_steps)
        before = self.best
        # Less and less often, since copying a large model takes as long as many steps.
        if not self.best_epoch and self.step >= self._next_copy:
            before = self.model()
            self._next_copy = 1.5 * self.step
        figures = self.executor.train(graph, order, batch, Noise(settings.seed, self.step), rule)
        norms = self.executor.weight_norms()
        sound = figures.loss < _HOPELESS * math.log(self.plan.start.classes)
        sound &= np.isfinite(figures.gradient_norms).all(axis=1)
        sound[-1] &= np.isfinite(norms).all()
        if not sound.all():
            raise self._diverged(self.step + int(sound.argmin()) + 1)
        self.best = before
        self.history.add(self.step, figures, rule.clip, norms)
        self.step += len(figures.loss)
        if self.step % self.plan.steps_per_epoch == 0:
            self._end_epoch(epoch + 1)

    def _score(self, epoch: int, bank: Bank) -> DevScores:
        meter = LossMeter(self.executor, bank)
        scores = self.batch_source.score(meter.infer)
        self.history.dev.append(DevResult(epoch, scores))
        if meter.mean is not None:
            self.history.dev_loss.append(meter.mean)
        return scores

    def _end_epoch(self, epoch: int) -> None:
        scores = self._score(epoch, Bank.AVERAGE)
        if not self.best_epoch or scores.merit >= self.history.dev[self.best_epoch].scores.merit:
            self.best = self.model(Bank.AVERAGE)
            self.best_epoch = epoch

    def _rule(self) -> UpdateRule:
        settings = self.plan.settings
        parameters = self.best.program.parameters
        decaying = [one.decays and one.kind in (Kind.MATRIX, Kind.TENSOR) for one in parameters]
        return UpdateRule(
            method=int(Method[settings.optimizer.upper()]),
            rates=np.array([self.learning_rate * self._rate_factor(one) for one in parameters], np.float32),
            decay=np.where(decaying, settings.l2, 0).astype(np.float32),
            epsilon=_EPSILON[settings.optimizer],
            clip=float(settings.clip or math.inf),
            average_every=max(1, self.plan.steps_per_epoch // _AVERAGES_PER_EPOCH),
            average_rate=self.batch_source.average_rate,
        )

    def _rate_factor(self, parameter: Parameter) -> float:
        settings = self.plan.settings
        if parameter.kind is Kind.TABLE:
            return settings.word_rate
        return parameter.rate if settings.optimizer in self.batch_source.tempered_optimizers else 1.0

    def _diverged(self, step: int) -> DivergedError:
        kept = f"the best weights so far, from epoch {self.best_epoch}" if self.best_epoch else "the last good weights"
        message = f"Training diverged at step {step:,}: the loss blew up. Kept {kept}. Try a lower learning rate."
        return DivergedError(message, self.result())
