"""The built-in kinds of network, by the names that `--arch` takes."""

from .architecture import Architecture
from .cells.gru import GRU
from .cells.lstm import LSTM
from .cells.recursive import RECURSIVE
from .cells.rnn import RNN
from .cells.rntn import RNTN
from .cells.treelstm import TREE_LSTM

ARCHITECTURES: dict[str, Architecture] = {
    "rntn": RNTN,
    "recursive": RECURSIVE,
    "treelstm": TREE_LSTM,
    "rnn": RNN,
    "gru": GRU,
    "lstm": LSTM,
}
