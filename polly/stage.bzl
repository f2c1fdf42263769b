"""The one way in which a package of the library is built."""

load(":unity.bzl", "unity_library")

COPTS = [
    "-std=c++17",
    # The plugin also loads into hosts whose LLVM has no RTTI.
    "-fno-rtti",
    # The cost model must choose the same on every machine.
    "-ffp-contract=off",
]

def stage(name, deps, users, llvm = [], exclude = []):
    """A library of the package's sources, and a group `tests` of its tests.

    Args:
      name: the name of the package.
      deps: the packages under //polly, or labels, that it depends on.
      users: the packages under //polly, or labels, that may depend on it.
      llvm: the components of LLVM that it needs besides Support.
      exclude: sources that belong to another target.
    """
    unity_library(
        name = name,
        sources = native.glob(["**/*.cpp"], exclude = ["**/*Test.cpp"] + exclude),
        hdrs = native.glob(["**/*.h", "**/*.inc"], allow_empty = True),
        copts = COPTS,
        visibility = [user if ":" in user else "//polly/%s:__pkg__" % user for user in users + ["testing"]],
        deps = [dep if ":" in dep else "//polly/" + dep for dep in deps] +
               ["@llvm-project//llvm:" + component for component in ["Support"] + llvm],
    )
    native.filegroup(
        name = "tests",
        srcs = native.glob(["**/*Test.cpp"], allow_empty = True),
        visibility = ["//polly/testing:__pkg__"],
    )
