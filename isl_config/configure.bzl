"""Generates config headers from templates."""

IntegersInfo = provider("The integer library that isl computes with.", fields = ["name"])

_CHOICES = ["gmp", "imath-32"]

def _integers_flag_impl(ctx):
    if ctx.build_setting_value not in _CHOICES:
        fail("%s is '%s'; it must be one of %s" % (ctx.label, ctx.build_setting_value, _CHOICES))
    return IntegersInfo(name = ctx.build_setting_value)

integers_flag = rule(
    implementation = _integers_flag_impl,
    build_setting = config.string(flag = True),
)

def _configure_header_impl(ctx):
    ctx.actions.run(
        executable = ctx.file._substitute,
        arguments = [ctx.file.template.path, ctx.outputs.out.path] +
                    ["%s=%s" % pair for pair in ctx.attr.variables.items()],
        inputs = [ctx.file.template],
        outputs = [ctx.outputs.out],
        mnemonic = "ConfigureHeader",
        use_default_shell_env = True,
    )

configure_header = rule(
    implementation = _configure_header_impl,
    doc = "Replaces each @NAME@ in a template, and fails if one has no value.",
    attrs = {
        "out": attr.output(mandatory = True),
        "template": attr.label(allow_single_file = True, mandatory = True),
        "variables": attr.string_dict(),
        "_substitute": attr.label(allow_single_file = True, default = ":substitute.sh"),
    },
)
