"""Holds the manual to the product: its C++ compiles, its commands have the flags that it shows, and its links lead somewhere."""

import functools
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import PAGES, blocks

HERE = Path(__file__).resolve().parent
RT, HAS_TORCH = sys.argv[1], sys.argv[2] == "1"
PARTS = re.split(r"^=== (.*)\n", (HERE / "frames.txt").read_text(), flags=re.M)
FRAMES = dict(zip(PARTS[1::2], PARTS[2::2], strict=True))


def check_code(page):
    snippets = blocks(page, "cpp")
    frame = FRAMES.get(page.name, "@")
    if not snippets or ("torch" in frame and not HAS_TORCH):
        return
    if frame.count("@") != len(snippets):
        yield f"it has {len(snippets)} snippets, and its frame in frames.txt has {frame.count('@')} places"
        return
    source = "".join(part + snippet for part, snippet in zip(frame.split("@"), [*snippets, ""], strict=True))
    # A snippet's headers go to the top, and the launch of a CUDA kernel becomes a call.
    include = re.compile(r"^#include .*\n", re.M)
    source = "".join(include.findall(source)) + re.sub(r"<<<(.*?)>>>", r"(\1)", include.sub("", source))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.cpp").write_text(source)
        built = subprocess.run([RT, "build", "job.cpp", "-fsyntax-only"], cwd=folder, capture_output=True, text=True, check=False)
    if built.returncode != 0:
        yield built.stderr


@functools.cache
def help_of(*words):
    return subprocess.run([RT, *words, "--help"], capture_output=True, text=True, check=False).stdout


def check_commands(page):
    for line in re.findall(r"^rt (.*)", "".join(blocks(page, "") + blocks(page, "sh")), re.M):
        words = shlex.split(re.split(r" {3}| -- | \| ", line)[0].rstrip("\\"), comments=True)
        names = words[:2] if words[0] in ("job", "list") else words[:1]
        if f"Usage: rt {' '.join(names)} " not in help_of(*names):
            yield f"there is no command for `rt {line}`"
        for flag in re.findall(r" (--[\w-]+)", " " + " ".join(words)):
            if not re.search(flag + r"(?![\w-])", help_of(*names)):
                yield f"there is no flag {flag} for `rt {line}`"


def check_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "code", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not target.exists() or (anchor and anchor not in anchors):
            yield f"the link to {path}#{anchor} leads nowhere"


problems = [f"{page.name}: {problem}" for page in PAGES for check in (check_code, check_commands, check_links) for problem in check(page)]
sys.exit("\n".join(problems) or 0)
