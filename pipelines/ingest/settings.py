"""What the user can choose about reading a corpus."""

import codecs
from dataclasses import dataclass, field

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import ReadOptions
from compoundry.pipelines.readers.registry import format_named
from compoundry.pipelines.scans import stop_words

MAX_REJECTS = 0.05


@dataclass(frozen=True)
class IngestSettings:
    options: ReadOptions = field(default_factory=ReadOptions)
    guess_lang: bool = False  # whether `options.lang` is only the default
    format: str | None = None
    encoding: str | None = None
    parser: str | None = None
    parse: bool = True  # whether a corpus with tags but no parse gets one
    only_pairs: tuple[tuple[str, str], ...] | None = None
    max_rejects: float = MAX_REJECTS
    piece_bytes: int | None = None  # in place of each format's own

    def __post_init__(self) -> None:
        stop_words(self.options.lang)  # `extract` will need them
        if self.format:
            format_named(self.format)
        if not 0 <= self.max_rejects <= 1:
            raise CompoundryError("--max-rejects is a share from 0 to 1, such as 0.1.")
        if self.piece_bytes is not None and not 0 < self.piece_bytes <= 1 << 30:
            raise CompoundryError("A piece is from 1 byte to 1 GB.")
        try:
            "\n".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise CompoundryError(
                f"There is no encoding {self.encoding}. "
                "Give a name such as utf-8, latin-1, cp1252 or utf-16."
            ) from None

    def encoding_or(self, default: str) -> str:
        return codecs.lookup(self.encoding or default).name.removesuffix("-sig")
