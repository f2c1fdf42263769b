//===- Generator.h - Random loop nests in C ---------------------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_GENERATOR_H
#define POLLY_TESTS_DIFFERENTIAL_GENERATOR_H

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace differential {

/// With sizes up to this, a kernel stays within Reach elements of each pointer.
constexpr long LargestSize = 37, LargestPitch = 48, Reach = 12000;
/// The table of rows has this many entries before and after its pointer.
constexpr long TableReach = 128;

/// What a kernel takes after its four arrays.
struct Arguments {
  long Sizes[3];
  long Pitch;
  void **Rows;
  /// Of each row, and of the arrays: the limits of the bounds checks.
  long *RowLengths;
  long Length;
  /// Sixteen values of the element type, for scalars that outlive the loops.
  void *Results;
  /// Where some loops start to count, often near the end of their type.
  long Far;
  /// Often the address of errno.
  int *Error;
};

using KernelFunction = int (*)(void *, void *, void *, void *, Arguments *,
                               long, long, long, long);

enum class Element : uint8_t {
  Double,
  Float,
  Unsigned32,
  Unsigned8,
  Unsigned64
};

struct Kernel {
  std::string Name, Source;
  Element Type = Element::Double;
  /// Whether it also ends for negative sizes.
  bool TakesNegativeSizes = true;
  /// Whether its arrays may overlap.
  bool TakesOverlap = true;
  /// Its outermost loops.
  unsigned Nests = 0;
  /// A fast-math flag for all of its operations, or empty.
  std::string FastMath;
  /// Whether it guards a library call that LLVM itself may speculate.
  bool GuardsLibraryCall = false;
};

/// The same on every platform, which the standard distributions are not.
class Dice {
public:
  explicit Dice(uint64_t Seed) : Engine(Seed) {}
  long between(long Least, long Most) {
    return Least + static_cast<long>(Engine() % (Most - Least + 1));
  }
  bool chance(long Percent) { return between(0, 99) < Percent; }
  template <typename T> T pick(const std::vector<T> &Choices) {
    return Choices[between(0, static_cast<long>(Choices.size()) - 1)];
  }
  std::string word(const std::vector<std::string> &Choices) {
    return pick(Choices);
  }

private:
  std::mt19937_64 Engine;
};

/// The declarations that all kernels need.
std::string prelude();
class Writer;
using Family = void (*)(Writer &);
/// With \p IsWide, what is in and around the loops varies too. \p Only may name
/// the family.
Kernel generateKernel(uint64_t Seed, bool IsWide, Family Only = nullptr);

} // namespace differential

#endif
