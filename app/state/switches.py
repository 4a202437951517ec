"""Units and terms that the user has switched off, in a copy of a model that is shown beside the whole one."""

from collections.abc import Set

from psygnal import Signal

from ...engine.networks.ablation import listed
from ...engine.networks.network import Network
from .open_models import Entry, OpenModels
from .training import Training

type Part = int | str  # a unit of the node vector, or a named term


class Switches:
    switched = Signal()

    def __init__(self, open_models: OpenModels, training: Training) -> None:
        self._open_models = open_models
        self._training = training
        self.off: frozenset[Part] = frozenset()
        self.whole: Entry | None = None
        self.reduced: Entry | None = None
        self._source: Network | None = None  # the weights that `reduced` was made from
        open_models.changed.connect(self._follow)
        training.changed.connect(self._follow)

    def network_of(self, entry: Entry | None) -> Network | None:
        """None if nothing in it can be switched off just now. A copy would not keep up with a run."""
        if entry is None or self._training.live_run(entry):
            return None
        model = self._training.shown_model(entry)
        return model if isinstance(model, Network) else None

    def switch_off(self, whole: Entry, parts: Set[Part]) -> None:
        """Any others are switched back on."""
        self._show(whole, parts)
        self.switched.emit()

    def restore(self) -> None:
        reduced = self.reduced
        self._let_go()
        if reduced in self._open_models.entries:
            self._open_models.remove(reduced)

    def _show(self, whole: Entry, off: Set[Part]) -> None:
        source = self.network_of(whole)
        if not off or source is None:
            self.restore()
            return
        units = sorted(part for part in off if isinstance(part, int))
        terms = sorted(part for part in off if isinstance(part, str))
        earlier = self.reduced
        name = f"{whole.name.removesuffix(' (bundled)')} without {listed(units, terms)}"
        self.reduced = Entry(name, source.without(units, terms), disposable=True)
        self.whole = whole
        self.off = frozenset(off)
        self._source = source
        self._open_models.put_beside(whole, self.reduced, replacing=earlier)

    def _follow(self) -> None:
        if self.whole is None:
            return
        on_screen = (self._open_models.current, self._open_models.compared)
        if on_screen == (self.whole, self.reduced):
            if self.network_of(self.whole) is not self._source:  # its run was rewound, or goes on
                self._show(self.whole, self.off)
        elif self.reduced in on_screen:
            self._let_go()  # the user has taken it up as a model like any other
        else:
            self.restore()

    def _let_go(self) -> None:
        self.off = frozenset()
        self.whole = None
        self.reduced = None
        self._source = None
