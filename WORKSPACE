workspace(name = "polly")

load("//third_party:dependencies.bzl", "polly_dependencies")

polly_dependencies()
