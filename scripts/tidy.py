"""Runs clang-tidy on the project's sources, in parallel.

Most of clang-tidy's time goes to the headers of libraries, so the files of one target are checked together, as one
translation unit, wherever they compile so. A pass is remembered in build/tidy until any of the unit's inputs changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = BUILD / "tidy"
# Where backtrace.h and omp.h are.
GCC_HEADERS = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()


def flags_of(command: str) -> list[str]:
    """What decides how a file parses."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-I", "-D", "-std="))]
    return flags + [f"-isystem{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]


def sources_in(file: Path) -> list[Path]:
    """A unity build's file stands for those that it includes, and other generated files for none."""
    if not file.is_relative_to(BUILD):
        return [file]
    if not file.exists():
        return []
    return [Path(name) for name in re.findall(r'#include "(/.*\.cpp)"', file.read_text())]


def units(only: set[Path]) -> dict[tuple[str, ...], list[Path]]:
    """The sources, by their target and then their flags."""
    found: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        target = re.findall(r"CMakeFiles/([^/]+)\.dir", entry["command"])[0]
        for source in sources_in(Path(entry["file"])):
            if not only or source in only:
                found[(target, *flags_of(entry["command"]))].append(source)
    return found


def tidy(sources: list[Path], flags: list[str]) -> str:
    """The findings, or nothing."""
    inputs = inputs_of(sources, flags)
    if any(line.endswith(("/rt/torch.hpp", "/rt/federated/torch.hpp")) for line in inputs):
        flags = [*flags, "-include", str(ROOT / "libs/libtorch/tidy_torch.hpp")]
    if any("kj/" in line or "capnp" in line for line in inputs):
        flags = [*flags, "-include", str(ROOT / "libs/wire/tidy_kj.hpp")]
    unit = CACHE / f"{hashlib.sha256(repr(sources).encode()).hexdigest()[:16]}.cpp"
    unit.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    flags = [*flags, "-idirafter", GCC_HEADERS]
    command = ["clang-tidy-16", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(unit), "--", *flags]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    # Two files may each have a private name that the other has too.
    if len(sources) > 1 and "clang-diagnostic-error" in result.stdout:
        half = len(sources) // 2
        return tidy(sources[:half], flags) + tidy(sources[half:], flags)
    return result.stdout or result.stderr


def inputs_of(sources: list[Path], flags: list[str]) -> list[str]:
    command = ["g++", "-M", *flags, *map(str, sources)]
    rules = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=True).stdout
    return sorted({word for word in shlex.split(rules.replace("\\\n", " ")) if not word.endswith(":")})


def check(key: tuple[str, ...], sources: list[Path]) -> str:
    flags = list(key[1:])
    digest = hashlib.sha256(repr(key).encode())
    for name in [str(ROOT / ".clang-tidy"), *inputs_of(sources, flags)]:
        digest.update((BUILD / name).read_bytes())
    passed = CACHE / f"{digest.hexdigest()}.passed"
    findings = "" if passed.exists() else tidy(sources, flags)
    if not findings:
        passed.touch()
    return findings


def main() -> int:
    CACHE.mkdir(exist_ok=True)
    work = sorted(units({Path(name).resolve() for name in sys.argv[1:]}).items(), key=lambda unit: -len(unit[1]))
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda unit: check(*unit), work):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
