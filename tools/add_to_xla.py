#!/usr/bin/env python3
"""Adds the lines that link this optimizer into the CPU backend of an XLA checkout. It changes all files or none."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

POLLY = json.dumps(str(Path(__file__).resolve().parent.parent), ensure_ascii=False)
CODEGEN = "xla/backends/cpu/codegen"
WORKSPACE = f"""
local_repository(
    name = "polly",
    path = {POLLY},
)

load("@polly//third_party:dependencies.bzl", "polly_dependencies")

polly_dependencies(bazel_rules = False)
"""
MODULE = f"""
bazel_dep(name = "polly")
local_path_override(
    module_name = "polly",
    path = {POLLY},
)

polly = use_extension("@polly//third_party:dependencies.bzl", "dependencies")

override_repo(polly, "llvm-project")
"""
# The file; the text that the addition follows; the same in words; what shows that it has been made; and the addition.
Edit = tuple[str, str, str, str, str]
ROOTS: list[Edit] = [
    ("WORKSPACE", r"(?s)^xla_workspace0\(\).*", "the call xla_workspace0()", "polly_dependencies(", WORKSPACE),
    ("MODULE.bazel", r'(?s)"llvm-project".*', 'the repository "llvm-project"', 'bazel_dep(name = "polly")', MODULE),
]
SOURCES: list[Edit] = [
    (
        f"{CODEGEN}/BUILD",
        r'^ +name = "ir_compiler",\n(?: .*\n)*? +deps = \[\n',
        "the deps of the target ir_compiler",
        '"@polly//polly"',
        '        "@polly//polly",\n',
    ),
    (
        f"{CODEGEN}/ir_compiler.cc",
        r'^#include "llvm/Passes/PassBuilder\.h".*\n',
        "the include of PassBuilder.h",
        "polly/RegisterPasses.h",
        '#include "llvm/PassRegistry.h"\n#include "polly/RegisterPasses.h"\n',
    ),
    (
        f"{CODEGEN}/ir_compiler.cc",
        r"IrCompiler::RunIrPasses\((?:[^}\n].*\n|\n)*? +llvm::PassBuilder pb\b[^;]*;.*\n",
        "the PassBuilder pb in IrCompiler::RunIrPasses",
        "registerPollyPasses",
        "  polly::initializePollyPasses(*llvm::PassRegistry::getPassRegistry());\n  polly::registerPollyPasses(pb);\n",
    ),
]


def edited(checkout: Path) -> tuple[dict[Path, str], list[str]]:
    """The new texts, and the places that are missing."""
    texts: dict[Path, str] = {}
    missing = []
    roots = [edit for edit in ROOTS if (checkout / edit[0]).is_file()]
    for name, pattern, place, mark, addition in (roots or ROOTS[:1]) + SOURCES:
        path = checkout / name
        if not path.is_file():
            missing.append(f"there is no file {name}")
            continue
        text = texts.get(path) or path.read_text(encoding="utf-8", errors="surrogateescape")
        if re.search(rf"(?m)^(?:(?!//|# ).)*{re.escape(mark)}", text):
            continue
        if not os.access(path, os.W_OK):
            missing.append(f"{name} may not be written")
        elif found := re.search(pattern, text, re.MULTILINE):
            texts[path] = text[: found.end()] + addition + text[found.end() :]
        else:
            missing.append(f"{name} does not have {place}")
    return texts, list(dict.fromkeys(missing))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the folder that has XLA's WORKSPACE or MODULE.bazel")
    texts, missing = edited(parser.parse_args().checkout)
    if missing:
        advice = "docs/embedding.md lists the lines, to add by hand."
        sys.exit("\n  ".join(["add_to_xla: nothing was changed, since", *missing]) + f"\n{advice}")
    for path, text in texts.items():
        newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
        path.write_text(text, encoding="utf-8", errors="surrogateescape", newline=newline)
        print(f"changed {path}")
    print("Build XLA, and pass --xla_backend_extra_options=-polly." if texts else "The lines are there already.")


if __name__ == "__main__":
    main()
