"""A terminal on which all text stays text."""

import os
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from referee.reports.wording import is_command, visible

# Text, or text and its style.
Part = str | tuple[str, str]


class Screen(Console):
    """Renderers use `say`, `heading`, `unbroken` and `grid`, which disarm all they are given."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def say(self, *parts: Part, indent: int = 0) -> None:
        self._print_trimmed(_text(parts), indent)

    def heading(self, text: str, style: str = "bold") -> None:
        self.line()
        self.say((text, style))

    def unbroken(self, *parts: Part, indent: int = 0) -> None:
        """One line however long, for what will be copied or searched for."""
        text = _text([" " * indent, *parts])
        self.print(Text("\\" * is_command(text.plain)) + text, soft_wrap=True)

    def grid(self, rows: Iterable[Sequence[Part]], align: str, *, indent: int = 2) -> None:
        """`align` has a `<` or a `>` for each column."""
        table, cells = Table.grid(padding=(0, 2)), [[_text([e]) for e in row] for row in rows]
        columns = [[row[n].plain for row in cells] for n in range(len(align))]
        widths = _widths(columns, self.width - indent - 2 * (len(align) - 1))
        for side, width in zip(align, widths, strict=True):
            table.add_column(
                justify="right" if side == ">" else "left", overflow="fold", width=width
            )
        for row in cells:
            table.add_row(*row)
        self._print_trimmed(table, indent)

    def on_broken_pipe(self) -> None:
        # Rich would exit with status 1, which here means that a rule is broken.
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.file.fileno())
        self.quiet = True

    def _print_trimmed(self, content: Text | Table, indent: int) -> None:
        """Rich pads lines to the full width, which clutters a log."""
        segments = []
        for line in self.render_lines(Padding(content, (0, 0, 0, indent)), pad=False):
            plain = "".join(segment.text for segment in line)
            length = len(plain.rstrip())
            # Wrapping can bring any word to the start of a line.
            segments.append(Segment("\\" * is_command(plain)))
            for text, style, _ in line:
                segments.append(Segment(text[: max(length, 0)], style))
                length -= len(text)
            segments.append(Segment.line())
        self.print(Segments(segments))


def _text(parts: Iterable[Part]) -> Text:
    text = Text()
    for part in parts:
        words, style = (part, None) if isinstance(part, str) else part
        text.append(visible(words), style)
    return text


def _widths(columns: Sequence[Sequence[str]], room: int) -> list[int]:
    """Rich narrows the widest columns first, and would break a name to spare a sentence."""
    widths = [min(max(map(cell_len, each), default=1), room) for each in columns]
    words = [max(map(cell_len, " ".join(each).split()), default=1) for each in columns]
    while sum(widths) > max(room, len(widths)):
        widths[max(range(len(widths)), key=lambda n: (widths[n] > words[n], widths[n]))] -= 1
    return [max(each, 1) for each in widths]
