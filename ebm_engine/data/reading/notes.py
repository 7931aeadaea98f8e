"""What was guessed, skipped or converted while reading."""

from ebm_engine.text import listing


class Notes:
    """Notes collect the remarks made while reading a file.

    The same remark about several columns becomes one note. A doubt asks the user to decide.
    """

    def __init__(self) -> None:
        self._columns: dict[tuple[str, bool], list[str]] = {}

    def add(self, remark: str, column: str | None = None, *, doubt: bool = False) -> None:
        columns = self._columns.setdefault((remark, doubt), [])
        if column is not None:
            columns.append(column)

    def sentences(self, *, only_doubts: bool = False) -> list[str]:
        return [
            f"{listing(columns, 12)}: {remark}" if columns else remark
            for (remark, doubt), columns in self._columns.items()
            if doubt or not only_doubts
        ]

    def doubts(self) -> dict[str, list[str]]:
        """Give each doubt's sentence, and the columns that it is about."""
        columns = (columns for (_, doubt), columns in self._columns.items() if doubt)
        return dict(zip(self.sentences(only_doubts=True), columns, strict=True))
