"""Reading a sequence task's examples, and planning a run on them, by the task's name."""

from typing import Any

from ..data.examples import Examples
from ..data.trees import Treebank
from ..errors import InputError
from ..progress import Progress, no_progress
from ..readers.options import ReadOptions
from ..storage import PathLike
from ..training.plan import TrainingPlan
from ..vectors.pretrained import Sources
from .registry import TASKS
from .requests import TrainingRequest
from .sequences.model import SequenceModel
from .sequences.network import SequenceNetwork
from .sequences.task import SequenceTask


def read_examples(
    data: PathLike | Treebank, task: str, level: str | None = None, *, progress: Progress = no_progress, **options: Any
) -> Examples:
    """`data` is a treebank, a path, or the name of an exercise. `options` are fields of `ReadOptions`."""
    return sequence_task(task).read(data, ReadOptions(**options), level=level, progress=progress)


def sequence_task(name: str) -> SequenceTask[SequenceModel]:
    tasks = {name: task for name, task in TASKS.items() if isinstance(task, SequenceTask)}
    if name not in tasks:
        raise InputError(f"examples are for the tasks {', '.join(tasks)}, not for {name!r}")
    return tasks[name]


def make_sequence_plan(
    data: Examples,
    dev: Examples | None = None,
    start: SequenceModel | None = None,
    vectors: Sources | None = None,
    progress: Progress = no_progress,
    **choices: Any,
) -> TrainingPlan[Examples, SequenceNetwork]:
    """With `start`, that model is trained further and keeps its vocabulary."""
    request = TrainingRequest(data, dev, start=start, vectors=vectors, choices=choices, progress=progress)
    prepared = sequence_task(data.task).prepare(request)
    if not isinstance(prepared, TrainingPlan):
        raise InputError(f"a {prepared.title} is counted, and takes no steps; use `train`")
    return prepared
