"""The task of turning one sequence into another."""

from collections.abc import Iterator, Sequence

from ...data.examples import Examples, Texts
from ...errors import InputError
from ...networks.vocabulary import Vocabulary
from ...readers.exercises import EXERCISES
from ...sheets import SheetValue
from ..requests import PredictionRequest
from ..sequences.model import Row
from ..sequences.task import Listed, SequenceTask, in_pieces
from ..sequences.vocabularies import MOST_OUTPUTS, vocabulary_of
from .model import EncoderDecoder


class EncoderDecoderTask(SequenceTask[EncoderDecoder]):
    title = "Encoder-decoder"
    measure = "exact match, %"
    model_class = EncoderDecoder
    network_class = EncoderDecoder
    exercises = EXERCISES
    needs_own_data = True
    word_defaults = {"epochs": 20, "dropout": 0.1, "cell_dropout": 0.0, "clip": 5.0}
    character_defaults = {"embed": 32, "dropout": 0.0}
    writes = True
    adam_rate = 0.005
    columns = ("source", "output", "probability")

    def vocabularies(self, train: Examples) -> tuple[Vocabulary, Vocabulary]:
        outputs = vocabulary_of(train.answers or Texts.of([]), cased=True, most=MOST_OUTPUTS, with_end=True)
        return vocabulary_of(train.inputs, cased=True), outputs

    def listed(self, examples: Examples, index: int) -> Listed:
        words, answer, _ = super().listed(examples, index)
        between = "" if examples.level == "char" else " "
        return Listed(words, answer, f" → {between.join(answer)}" if answer else "")

    def check_request(self, model: EncoderDecoder, request: PredictionRequest) -> None:
        if request.states and request.format == "text":
            raise InputError("--states needs --format jsonl or csv")

    def predictions(self, model: EncoderDecoder, examples: Examples, request: PredictionRequest) -> Iterator[Row]:
        for some in in_pieces(examples):
            rows = model.predict(some, device=request.device, threads=request.threads, beam=request.beam or 1)
            if request.states:
                for row, vector in zip(rows, model.sentence_vectors(some, device=request.device).tolist(), strict=True):
                    row["vector"] = vector
            yield from rows

    def header(self, prediction: Row) -> Sequence[str]:
        return [*self.columns, *(f"v{unit}" for unit in range(len(prediction.get("vector", ()))))]

    def table_rows(self, number: int, prediction: Row) -> list[list[SheetValue]]:
        return [[*(prediction[column] for column in self.columns), *prediction.get("vector", ())]]

    def as_text(self, prediction: Row) -> str:
        return str(prediction["output"])
