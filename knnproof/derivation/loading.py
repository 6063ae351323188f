"""Finding and reading derivation files, with the files that they use."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from knnproof.derivation import shelves
from knnproof.derivation.document import Document
from knnproof.derivation.reader import read_document
from knnproof.derivation.tokens import Place
from knnproof.errors import InputError, suggestion
from knnproof.files import read_text

MAX_BYTES = 2_000_000
MAX_USE_DEPTH = 40
PACKAGE = Path(__file__).resolve().parent.parent
#: Inside the package in a wheel, and beside it in a checkout.
SHIPPED = next(folder for root in (PACKAGE, PACKAGE.parent) if (folder := root / "derivations").is_dir())
AUDITED = ("knn-rates", "mimicking", "probability")
INEQUALITIES = SHIPPED / "probability" / "inequalities.md"


def shipped(*folders: str) -> list[Path]:
    return [path for folder in folders for path in sorted((SHIPPED / folder).glob("*.md"))]


def shipped_id(path: Path) -> str:
    return path.relative_to(SHIPPED).with_suffix("").as_posix()


def is_paper(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".tex", ".ltx", ".latex")


@cache
def _inequalities() -> Document:
    return Loader().load(INEQUALITIES)


class Loader:
    """Each file is read once, so that two files which use a third mean the same statements."""

    def __init__(self) -> None:
        self._documents: dict[Path, Document] = {}
        self._reading: list[Path] = []

    def load(self, path: str | Path, text: str | None = None) -> Document:
        """`text` stands in for what the file holds."""
        place = Path(path).resolve()
        if place not in self._documents:
            ours = place.is_relative_to(SHIPPED)
            shown = f"derivations/{place.relative_to(SHIPPED).as_posix()}" if ours else str(path)
            name = shipped_id(place) if ours else place.stem
            while any(other.id == name for other in self._documents.values()):
                name += "'"
            self._reading.append(place)
            try:
                source = read_text(path, MAX_BYTES) if text is None else text
                document = read_document(source, name, shown, self._use, self._prelude(place))
            finally:
                self._reading.pop()
            if any(other.id == name for other in self._documents.values()):
                raise InputError(f"it uses another file that is also named {name}", shown)
            self._documents[place] = document
        return self._documents[place]

    def _prelude(self, place: Path) -> list[Document]:
        """Every file may use the library, and the general inequalities that are derived from it."""
        if place == INEQUALITIES:
            return shelves.prelude()
        return [*shelves.prelude(), self._documents.setdefault(INEQUALITIES, _inequalities())]

    def _use(self, name: str, at: Place) -> Document:
        if name in shelves.names():
            return shelves.shelf(name)
        file = name if name.endswith(".md") else f"{name}.md"
        try:
            found = [
                path.resolve()
                for root in (self._reading[-1].parent, SHIPPED)
                if (path := root / file).is_file()
            ]
        except (OSError, ValueError):
            found = []
        if not found:
            beside = [path.stem for path in self._reading[-1].parent.glob("*.md")]
            raise at.error(f"there is no file {file} to use{suggestion(name, [*shelves.names(), *beside])}")
        if found[0] in self._reading:
            circle = [path.name for path in self._reading[self._reading.index(found[0]) :]]
            raise at.error(f"these files use each other: {', '.join(circle)}")
        if len(self._reading) >= MAX_USE_DEPTH:
            raise at.error(f"files use one another more than {MAX_USE_DEPTH} deep")
        return self.load(found[0])
