"""One static library of Polly and its isl, without LLVM and GMP."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "CcInfo")

def _merged_archive_impl(ctx):
    own = [ctx.label.workspace_name, Label("@polly_isl//:private").workspace_name]
    parts = [
        library.pic_static_library or library.static_library
        for item in ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
        if item.owner.workspace_name in own
        for library in item.libraries
    ]
    script = ctx.actions.declare_file(ctx.label.name + ".mri")
    commands = ["create " + ctx.outputs.out.path] + ["addlib " + part.path for part in parts] + ["save", "end"]
    ctx.actions.write(script, "\n".join(commands) + "\n")
    toolchain = find_cpp_toolchain(ctx)
    ctx.actions.run_shell(
        command = '"$1" -MD <"$2"',
        arguments = [toolchain.ar_executable, script.path],
        inputs = depset(parts + [script], transitive = [toolchain.all_files]),
        outputs = [ctx.outputs.out],
    )

merged_archive = rule(
    implementation = _merged_archive_impl,
    attrs = {
        "library": attr.label(providers = [CcInfo]),
        "out": attr.output(),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    toolchains = use_cpp_toolchain(),
)
