//===- Writer.h - The parts that random kernels are made of -----*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_WRITER_H
#define POLLY_TESTS_DIFFERENTIAL_WRITER_H

#include "tests/differential/Generator.h"
#include "tests/differential/Surroundings.h"
#include <functional>

namespace differential {

using Text = std::string;

/// Writes the body of one kernel. Its arrays are A to D, with the element type
/// T.
class Writer {
public:
  Writer(uint64_t Seed, Kernel &Out, bool IsWide);

  /// A loop from \p Lower up to before \p Upper, in one of many spellings. With
  /// \p MayReorder it may also count down or skip. \p Body gets its counter.
  void loop(const Text &Lower, const Text &Upper, bool MayReorder,
            const std::function<void(const Text &)> &Body);
  void block(const Text &Head, const std::function<void()> &Body);
  void line(const Text &Code);

  Text size(long Number);
  Text anySize() { return size(Random.between(0, 2)); }
  /// An element of the array, in the layout that it has in this kernel.
  Text element(char Array, const Text &Row, const Text &Column);
  Text fresh(const char *Prefix) { return Prefix + std::to_string(Names++); }
  bool isFloat() const { return Out.Type <= Element::Float; }

  Dice Random;
  Surroundings Around;
  Kernel &Out;
  /// Whether a loop may have bounds that wrap around, and so not run.
  bool MayWrap = true;
  /// Of the loops that are open, outermost first.
  std::vector<Text> Counters;

private:
  enum class Layout : uint8_t {
    Flat,
    Unsigned32,
    Fixed,
    Transposed,
    Table,
    Checked,
    CheckedTable
  };
  std::vector<Layout> Layouts;
  std::vector<Text> Sizes;
  Text CounterType;
  unsigned Names = 0, Indent = 1;
};

/// Each writes one family of nests.
void writeFreeNests(Writer &W);
void writeContraction(Writer &W);
void writeFactorization(Writer &W);
void writeStencil(Writer &W);
void writeScratchRows(Writer &W);
void writePointerLoops(Writer &W);
void writeExactReduction(Writer &W);
void writeWindow(Writer &W);
void writeErrnoNest(Writer &W);
/// One of the families in Constructs.cpp.
void writeConstruct(Writer &W);
void writeLineSolver(Writer &W);
/// One of the families in Shapes.cpp.
void writeShape(Writer &W);

} // namespace differential

#endif
