cmake_minimum_required(VERSION 3.18)
project(Host CXX)

find_package(Polly REQUIRED)
llvm_map_components_to_libnames(Components irreader orcjit native)

add_executable(host Host.cpp)
target_link_libraries(host PRIVATE Polly::Polly ${Components})
