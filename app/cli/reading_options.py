"""The options that say how to read a file, which most commands share."""

from argparse import ArgumentParser

from ...engine.readers.forms import FORMS
from ...engine.readers.options import NO_COLUMN, NO_HEADER


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading", "By default these are judged from the file.")
    add = group.add_argument
    add("--form", choices=FORMS, help="what kind of file it is")
    add("--text", dest="form", action="store_const", const="text", help="--form text")
    add("--encoding", metavar="NAME", help="of the text, if it is not UTF-8, UTF-16 or cp1252")
    add("--separator", metavar="CHARACTER", help="between a table's cells, or the word tab")
    add("--header", metavar="LINE", help=f"the number of the line with a table's header, or {NO_HEADER}")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--text-column", metavar="NAME", help="a table's column of text or trees, by name or from 1")
    add("--label-column", metavar="NAME", help=f"its column of labels, or {NO_COLUMN}")
    add("--labels", metavar="A,B,…", help="that column's values, from the most negative to the most positive")
    add("--classes", type=int, metavar="N", help="labels run from 0 to N - 1")
    add("--skip-bad", action="store_true", help="list the bad lines, and go on with the good ones")
    add("--my-labels", action="store_true", help="lay the labels that you made in the window over the data")
    add("--parser", metavar="FILE", help="a parser in place of the bundled one")
    parser.set_defaults(old_guesses=False)  # only stored settings set it
