"""The signals of `Opener`. Everything else uses psygnal's."""

from collections.abc import Callable


class Event[**Arguments]:
    def __init__(self) -> None:
        self._listeners: list[Callable[Arguments, object]] = []

    def connect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners = [other for other in self._listeners if other != listener]

    def emit(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        for listener in self._listeners:
            listener(*arguments, **keywords)
