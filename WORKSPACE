workspace(name = "polly")

load("//third_party:bazel_rules.bzl", "offline_bazel_rules")
load("//third_party:dependencies.bzl", "polly_dependencies")

offline_bazel_rules()

polly_dependencies()
