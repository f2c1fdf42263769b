cmake_minimum_required(VERSION 3.19)
project(Product C)

find_package(Polly REQUIRED)
add_executable(product ../tutorial/matmul.c)
polly_optimize(product -polly-codegen-perf-monitoring)
