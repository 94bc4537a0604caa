"""Draw the manual's pictures again: each `--plot NAME.html` in a page becomes `img/NAME.png`. Needs Chromium."""

import os
import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from seqmine.cli.main import main

DOCS = Path(__file__).resolve().parent


def photograph(page: Path, picture: Path) -> None:
    height = int(re.findall(r'"height":(\d+)', page.read_text(encoding="utf-8"))[-1])
    browser = [shutil.which("chromium") or "chrome", "--headless", "--disable-gpu", "--disable-background-networking"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        browser.append("--no-sandbox")
    page.write_text(page.read_text(encoding="utf-8") + "<style>.modebar { display: none }</style>", encoding="utf-8")
    view = [f"--window-size=1100,{height + 100}", "--hide-scrollbars", f"--user-data-dir={page.parent / 'profile'}"]
    subprocess.run([*browser, *view, f"--screenshot={picture}", page.as_uri()], check=True, capture_output=True)


if __name__ == "__main__":
    for manual_page in sorted(DOCS.glob("*.md")):
        with TemporaryDirectory() as folder, chdir(folder):
            text = manual_page.read_text(encoding="utf-8")
            for name, content in re.findall(r"(?ms)^\$ cat (\S+)\n(.*?)(?=^\$ |^```)", text):
                Path(name).write_text(content, encoding="utf-8")
            for command in re.findall(r"(?m)^\$ seqmine (.*)", text):
                main(shlex.split(command))
            for figure in Path(folder).glob("*.html"):
                photograph(figure, DOCS / "img" / f"{figure.stem}.png")
