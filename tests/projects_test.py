"""Users' own builds take the optimizer in a few lines: those of docs/projects.md, and XLA's."""

import os
import re
import shutil
import sys
import tarfile
import unittest

from harness import ROOT, Finished, ToolTest

CODEGEN = "xla/backends/cpu/codegen"
# Only the places that the tool looks for, with a decoy before each.
CHECKOUT = {
    "WORKSPACE": 'load(":workspace0.bzl", "xla_workspace0")\n\nxla_workspace0()\n\nlast()\n',
    "MODULE.bazel": 'use_repo(llvm, "llvm-project")\n',
    f"{CODEGEN}/BUILD": "".join(
        f'cc_library(\n    name = "{name}",\n    defines = [\n    ],\n    deps = [\n        ":own",\n    ],\n)\n\n'
        for name in ("ir_compiler_test", "ir_compiler")
    ),
    f"{CODEGEN}/ir_compiler.cc": '#include "llvm/Passes/PassBuilder.h"\n'
    + "".join(
        f"Error IrCompiler::{name}(Module& m) {{\n  if (m) {{\n  }}\n\n"
        "  llvm::PassBuilder pb(m,\n      0);\n  run();\n}\n"
        for name in ("Other", "RunIrPasses")
    ),
}


class ProjectsTest(ToolTest):
    def follow(self, heading: str, status: int = 0, edit: tuple[str, str] = ("", "")) -> Finished:
        """Runs the commands of a section."""
        with tarfile.open(ROOT / "polly.tar.gz") as archive:
            archive.extractall(self.folder / "release", [own for own in archive if not own.name.startswith("bin")])
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        setup = f"cd {ROOT}; source tools/setup.sh; install_build_systems; echo $BUILD_SYSTEMS"
        tools = self.call("bash", "-c", setup).stdout.splitlines()[-1]
        commands = re.findall(rf"(?ms)^## {heading}\n.*?^```bash\n(.*?)^```", (ROOT / "docs/projects.md").read_text())
        return self.call(
            *("bash", "-ec", f"exec 2>&1; cd examples/projects\n{commands[0].replace(*edit)}"),
            status=status,
            PYTHONSAFEPATH="",
            PATH=f"{tools}/bin:{os.environ['PATH']}",
            POLLY=str(self.folder / "release"),
            POLLY_FLAGS="" if heading == "CMake" else "-polly-codegen-perf-monitoring",
        )

    def test_the_fast_version_runs_in_each(self) -> None:
        for heading in ("CMake", "Meson", "Cython", "f2py", "clang-repl"):
            if heading == "f2py" and not shutil.which("flang-22") and not os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
                continue
            with self.subTest(heading):
                self.setUp()
                self.assertIn("fast version: 1 calls", self.follow(heading).stdout)

    def test_cmake_names_a_compiler_that_cannot_load_the_plugin(self) -> None:
        said = self.follow("CMake", status=1, edit=("CC=clang-22", "CC=gcc CXX=clang++-22")).stdout
        self.assertRegex(" ".join(said.split()), "needs clang or flang 22.*C is compiled by GNU")

    def test_cmake_gathers_flags_and_sources_and_links_threads_for_another_compiler(self) -> None:
        self.write("main.cpp", 'extern "C" void multiply();\nint main() { multiply(); }\n')
        self.write(
            "CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.19)
            project(Mixed C CXX)
            find_package(Polly REQUIRED)
            add_library(kernel STATIC)
            polly_optimize(kernel -polly-codegen-perf-monitoring)
            polly_optimize(kernel -polly-parallel=True -polly-report)
            target_sources(kernel PRIVATE examples/tutorial/matmul.c)
            target_compile_definitions(kernel PRIVATE main=unused)
            add_executable(product main.cpp)
            target_link_libraries(product kernel)
            """,
        )
        printed = self.follow("CMake", edit=("CC=clang-22 cmake", "CC=clang-22 CXX=g++ cmake -S ../..")).stdout
        self.assertRegex(printed, "(?s)optimized: [^\n]*threads.*fast version: 1 calls")


class XlaCheckoutTest(ToolTest):
    def add(self, files: dict[str, str], status: int = 0) -> Finished:
        (self.folder / CODEGEN).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            self.write(name, text)
        return self.call(sys.executable, ROOT / "tools/add_to_xla.py", self.folder, status=status)

    def test_each_line_is_added_once_in_its_place(self) -> None:
        self.add(CHECKOUT)
        self.assertIn("there already", self.add({}).stdout)
        self.assertRegex(self.read("WORKSPACE"), r"(?s)last\(\).*polly_dependencies\(bazel_rules = False\)\n$")
        self.assertEqual(self.read("MODULE.bazel").count('override_repo(polly, "llvm-project")'), 1)
        decoy, own = self.read(f"{CODEGEN}/BUILD").split('"ir_compiler",')
        self.assertIn('deps = [\n        "@polly//polly",\n        ":own"', own)
        self.assertNotIn("polly", decoy)
        decoy, own = self.read(f"{CODEGEN}/ir_compiler.cc").split("RunIrPasses")
        self.assertRegex(own, r"0\);\n  polly::initialize.*\n  polly::registerPollyPasses\(pb\);\n  run")
        self.assertEqual(re.findall("polly.*", decoy), ['polly/RegisterPasses.h"'])

    def test_a_missing_place_is_named_and_nothing_changes(self) -> None:
        source = f"{CODEGEN}/ir_compiler.cc"
        files = CHECKOUT | {source: CHECKOUT[source].replace("RunIrPasses", "Renamed")}
        self.assertIn("does not have the PassBuilder pb in IrCompiler::RunIrPasses", self.add(files, status=1).stderr)
        self.assertEqual({name: self.read(name) for name in files}, files)

    def test_line_ends_stay_and_a_comment_is_no_call(self) -> None:
        source = f"{CODEGEN}/ir_compiler.cc"
        text = CHECKOUT[source] + "// polly::registerPollyPasses(pb);\n"
        self.add(CHECKOUT | {source: text.replace("\n", "\r\n")})
        changed = (self.folder / source).read_bytes()
        self.assertEqual(changed.count(b"\n"), changed.count(b"\r\n"))
        self.assertEqual(changed.count(b"registerPollyPasses"), 2)

    def test_another_folder_is_refused(self) -> None:
        self.assertIn("there is no file WORKSPACE", self.add({}, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
