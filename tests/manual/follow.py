"""Follows the manual: runs each `sh` block as it stands, and holds each `console` block to the output that it shows.

The blocks use the default ports, so this runs in a network namespace. Commands that need other hosts, Slurm, S3 or a
GPU are in plain blocks, which check.py reads.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import PAGES, ROOT, blocks

BIN, DEPS, HAS_TORCH = Path(sys.argv[1]).parent, Path(sys.argv[2]), sys.argv[3] == "1"
HEAD = "rt start --head --num-cpus 2 --object-store-memory 256MiB\n"
# What a page takes for granted, and what must hold once its blocks have run.
BEFORE = {
    "command-line.md": HEAD + 'RT_HOME=$PWD/far rt start --address 127.0.0.1:7265 --node-name gpu-3 --token-file ~/.rt/token\n',
    "dashboard.md": HEAD + "for job in 1 2 3; do rt submit job.cpp.so; done\n",
    "http-api.md": HEAD,
}
AFTER = {
    "README.md": "grep -x 2401 out",
    "boosting.md": "test $(wc -l <predictions.csv) = 101",
    "command-line.md": "test -f job.so; complete -p rt; grep SYNOPSIS out",
    "dashboard.md": 'grep square trace.json; sed "s|/home/ada|$HOME|" page.yaml >p.yaml; .deps/promtool/promtool check config p.yaml',
    "federated.md": "grep 'Test accuracy 0.7' out",
    "http-api.md": r"grep -F '[]' out",
    "training.md": "test $(wc -l <predictions.csv) = 101; test -s report.html",
    "tuning.md": "grep '20 trials' out",
}


def furnish(folder):
    rows = [f"{age},{'abc'[age % 3]},{'high' if age % 50 > 30 else 'low'}\n" for age in range(300)]
    heading = "age,job,income\n"
    files = {
        "job.cpp": blocks(PAGES[0], "cpp")[0],
        "model.cpp": "",
        "train.csv": heading + "".join(rows[:200]),
        "data/1.part": heading + "".join(rows[:100]),
        "data/2.part": heading + "".join(rows[100:200]),
        "test.csv": heading + "".join(rows[200:]),
        "new.csv": heading + "".join(rows[200:]),
        "space.yaml": blocks(ROOT / "docs/tuning.md", "yaml")[0],
        "train.py": """print('{"epoch": 1, "accuracy": 0.9}')""",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "build").symlink_to(BIN.parent)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / ".deps").symlink_to(DEPS)


def bash(script, folder):
    variables = {"HOME": str(folder), "PATH": f"{BIN}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=variables, check=False, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def follow(page, folder):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M):
        if command.startswith("cat "):
            (folder / command.removeprefix("cat ")).write_text(shown)
        elif (printed := bash(command, folder).stdout) != shown:
            yield f"`{command}` prints\n{printed}"
    commands = "".join(blocks(page, "sh"))
    if not commands or (page.name == "federated.md" and not HAS_TORCH):
        return
    (folder / "page.yaml").write_text("".join(blocks(page, "yaml")))
    result = bash(f"set -x\n{BEFORE.get(page.name, '')}{{\n{commands}}} >out\n{AFTER.get(page.name, '')}", folder)
    bash("rt stop; RT_HOME=$PWD/far rt stop; rm -rf .rt far model", folder)
    if result.returncode != 0:
        yield result.stdout + (folder / "out").read_text()


with tempfile.TemporaryDirectory() as scratch:
    furnish(Path(scratch))
    problems = [f"{page.name}: {problem}" for page in PAGES for problem in follow(page, Path(scratch))]
sys.exit("\n".join(problems) or 0)
