"""A report inside a notebook."""

import re
from collections.abc import Iterable
from html import escape


def framed(page: str, notes: Iterable[str] = ()) -> str:
    """The frame keeps the page's styles away from the notebook's."""
    style = "width: 100%; height: 640px; border: 1px solid #ccc; background: white; resize: vertical"
    frame = f'<iframe sandbox title="pfd report" style="{style}" srcdoc="{escape(page)}"></iframe>'
    return "".join(f"<p>{_with_code(note)}</p>" for note in notes) + frame


def _with_code(text: str) -> str:
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))
