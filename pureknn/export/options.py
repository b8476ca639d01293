"""What the user asks of an export, and the forms in which a file can store and search rows."""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOptions:
    """The optional arguments of `export_model`."""

    extras: tuple[str, ...]
    rows_file: bool
    viper: bool


class Form(Enum):
    """A way to store and search the rows. Earlier forms need less heap."""

    COMPACT = auto()  # integers only, for a small table in the heap
    STREAMED = auto()  # integers only, for a rows file
    INTEGER = auto()  # integers find the candidates, and floats select among them
    FLOAT = auto()  # 32-bit floats
    DOUBLE = auto()  # 64-bit floats

    @property
    def is_integer(self) -> bool:
        return self not in (Form.FLOAT, Form.DOUBLE)

    @property
    def is_integer_only(self) -> bool:
        return self in (Form.COMPACT, Form.STREAMED)

    @property
    def float_type_code(self) -> str:
        """The `struct` type code of this form's floats."""
        return "d" if self is Form.DOUBLE else "f"

    def round_float(self, number: float) -> float:
        """Keep only the digits that this form's floats can hold."""
        return float(number) if self is Form.DOUBLE else round_to_single(number)


def round_to_single(number: float) -> float:
    """Round to the seven significant digits of a 32-bit float."""
    return float(f"{number:.7g}")
