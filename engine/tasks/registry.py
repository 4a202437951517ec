"""Every task. Adding one is a file of its own, and a line here."""

from ..errors import InputError
from ..networks.predictor import Predictor
from .encoder_decoder.task import EncoderDecoderTask
from .language.task import LanguageTask
from .sentiment.task import SentimentTask
from .tagging import TaggingTask
from .task import AnyTask

_IN_ORDER: list[AnyTask] = [SentimentTask(), LanguageTask(), TaggingTask(), EncoderDecoderTask()]
TASKS = {task.name: task for task in _IN_ORDER}
DEFAULT_TASK = _IN_ORDER[0]


def task_named(name: str | None) -> AnyTask:
    if not name:
        return DEFAULT_TASK
    if name not in TASKS:
        raise InputError(f"task must be one of {', '.join(TASKS)}, not {name!r}")
    return TASKS[name]


def task_of(model: Predictor) -> AnyTask:
    return TASKS[model.task_name]


def task_for_exercise(data: object) -> AnyTask | None:
    return next((task for task in TASKS.values() if isinstance(data, str) and data in task.exercises), None)


def task_for_file(name: str) -> AnyTask | None:
    """The one task that can read data of this name, if it is plain from the name alone."""
    by_suffix = (task for task in TASKS.values() if name.lower().endswith(task.suffixes))
    return task_for_exercise(name) or next(by_suffix, None)
