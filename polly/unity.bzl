"""Libraries that are compiled as one unit."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _unity_source_impl(ctx):
    lines = ['#include "%s/%s"\n' % (source.label.package, source.label.name) for source in ctx.attr.srcs]
    ctx.actions.write(ctx.outputs.out, "".join(lines))

_unity_source = rule(
    implementation = _unity_source_impl,
    attrs = {
        "out": attr.output(),
        "srcs": attr.label_list(allow_files = True),
    },
)

def unity_library(name, sources, private_hdrs = [], **kwargs):
    """A cc_library that compiles LLVM's headers once, and not once for each source.

    Args:
      name: the name of the library.
      sources: `.cpp` files of this package. Their private names must differ.
      private_hdrs: headers that only they include.
      **kwargs: for cc_library.
    """
    _unity_source(name = name + "_source", srcs = sources, out = name + "_unity.cpp")
    cc_library(name = name, srcs = [name + "_unity.cpp"] + private_hdrs, textual_hdrs = sources, **kwargs)
