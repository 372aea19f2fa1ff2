"""The fenced blocks of the manual."""

import re
import textwrap
from dataclasses import dataclass

from support import HOME

PAGES = [HOME / "README.md", HOME / "CONTRIBUTING.md", *sorted(HOME.glob("docs/*.md"))]
_BLOCK = re.compile(r"^( *)```(python|sql|java)( no-run)?\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


@dataclass
class Snippet:
    line: int
    language: str
    runs: bool
    code: str


def snippets_of(page):
    text = page.read_text()
    return [
        Snippet(
            line=text.count("\n", 0, block.start()) + 1,
            language=block[2],
            runs=not block[3],
            code=re.sub(r"s3a://[^/]+/", "", textwrap.dedent(block[4])),
        )
        for block in _BLOCK.finditer(text)
    ]
