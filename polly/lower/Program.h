//===- Program.h - Loops, bounds and addresses ------------------*- C++ -*-===//
//
// What code generation needs of a plan, with no isl object left to read. Every
// expression is over parameters and the variables of the loops around it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PROGRAM_H
#define POLLY_LOWER_PROGRAM_H

#include "polly/model/Schedule.h"

namespace polly {

/// Storage for a temporary.
struct Buffer {
  unsigned Type = 0;
  /// In terms of the parameters.
  Expr Bytes;
  bool IsOnStack = false;
  /// Whether each thread needs its own.
  bool IsPerThread = false;
};

struct Address {
  /// Its kind says where Offset counts from. A temporary has a Buffer.
  unsigned Array = NoIndex;
  Expr Offset;
  /// Of a table of rows: where the row's pointer is.
  Expr TableOffset;
  /// For the user to read; of memory only.
  std::vector<Expr> Subscripts;
  unsigned Alignment = 1;
  bool IsIndirect = false;
};

struct Instance {
  /// The statement's name, and the values of its counters.
  std::string Name;
  std::vector<Expr> Counters;
  std::vector<Operation> Operations;
  /// By operation: the value of an Index or a Test.
  std::vector<Expr> Values;
  /// By access.
  std::vector<Address> Addresses;
};

/// A packed kernel over a box that some faces may cut.
struct Kernel {
  struct Axis {
    unsigned Variable = 0;
    ExprRange Range;
    std::string Name;
  };
  Contraction Blocks;
  std::vector<Axis> Rows, Columns, Reduction;
  /// Each is at least 0 inside. Of the instances, and of their projections onto
  /// the row operands, the column operands and the output. With faces, there is
  /// one axis of each kind, and each has a slope of -1, 0 or 1.
  std::vector<Expr> Faces, RowFaces, ColumnFaces, OutputFaces;
};

struct Code {
  enum class Kind : uint8_t { Sequence, If, For, Instance, Kernel, Call };
  Kind K = Kind::Sequence;
  /// A For has its body, and may have a simpler one for Interior.
  std::vector<Code> Children;
  Expr Condition;

  /// Of a loop, or of the function that a Call calls.
  std::string Name;
  unsigned Variable = NoIndex;
  /// Holds an iteration's place among the Lanes * Copies that run together.
  unsigned SlotVariable = NoIndex;
  ExprRange Range;
  /// The part of Range that may run in vectors.
  ExprRange Interior;
  /// If Range has gaps: the first value from Variable on that is in none.
  std::optional<Expr> Resume;
  int64_t Step = 1;
  unsigned Lanes = 1, Copies = 1;
  /// The temporaries whose values do not outlive an iteration.
  std::vector<unsigned> Locals;

  bool IsParallel = false;
  /// About how many instances a parallel loop or kernel runs.
  Expr Work;

  polly::Instance Body;
  polly::Kernel Product;

  /// Whether a bound or a condition inside depends on \p Other.
  bool controlUses(unsigned Other) const;
};

struct Program {
  Code Root;
  /// By array.
  std::map<unsigned, Buffer> Buffers;
  /// For each thread: the most that a kernel packs.
  Expr PackedBytes;
  Expr Worthwhile;
  bool HasThreads = false;
  unsigned VariableCount = 0;
};

/// The bytes that one reduction step of a panel takes, for these operands.
int64_t panelStepBytes(const Scop &S, const std::vector<Operation> &Operations,
                       const std::vector<unsigned> &Operands, unsigned Width);

/// Buffers start at multiples of this, so that no vector straddles two lines.
constexpr int64_t BufferAlignment = 64;

Expr alignedSize(const Expr &Bytes);

} // namespace polly

#endif
