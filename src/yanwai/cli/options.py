"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[
    str, Argument(metavar="DATA", help="A file, a folder with train, validation and test files, or a Hub data set id.")
]
Model = Annotated[str, Option("--model", "-m", help="indrnn, mpoa, a folder, or a Hub id.")]
ModelArgument = Annotated[str, Argument(metavar="MODEL", help="indrnn, mpoa, a folder, or a Hub id.")]
Device = Annotated[str | None, Option(help="A torch device such as cuda. Default: cpu.")]
Trust = Annotated[bool, Option("--trust-remote-code", help="Let code that comes with another's model run.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

Folder = Annotated[Path, Option("--output", "-o", help="A new or empty folder.")]
From = Annotated[str | None, Option("--from", help="The model to fine-tune. Default: the bundled mpoa.")]
Architecture = Annotated[str | None, Option(help="indrnn or mpoa, to start from nothing.")]
Validation = Annotated[str | None, Option(help="Rows to choose the best epoch on. Default: a share of DATA.")]
Seed = Annotated[int | None, Option(help="The same seed gives the same weights. Default: 42.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]

TextColumn = Annotated[str | None, Option(help="The column with the texts.")]
LabelColumn = Annotated[str | None, Option(help="The column with the labels.")]
ContextColumn = Annotated[str | None, Option(help="A column with a topic or earlier post.")]
Labels = Annotated[str | None, Option(help="Rename labels: 0=negative,1=positive.")]
Encoding = Annotated[str | None, Option(help="Of a text file, such as gb18030.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, by name or number.")]
Header = Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")]
