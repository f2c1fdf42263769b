//===- ScopModel.h - A region as plain values -------------------*- C++ -*-===//
//
// What a JSCoP file holds, with links back to the IR. A link is null where the
// IR has no counterpart. Expressions in text are over the parameters, in the
// style of C with min, max and floor(a / b). docs/jscop.md has the details.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCOPMODEL_H
#define POLLY_SCOPMODEL_H

#include "polly/IslHandle.h"
#include "polly/Report.h"
#include <optional>

namespace llvm {
class Loop;
class PHINode;
class Value;
} // namespace llvm

namespace polly {

/// An integer that is fixed while the region runs.
struct ScopParameter {
  enum class Kind : uint8_t {
    Value,
    /// The counter of a loop around the region.
    Counter,
    /// Computed from other parameters, by Definition.
    Derived,
    /// The extremes of a table of integers that the guard reads.
    TableMinimum,
    TableMaximum,
  };
  std::string Name;
  Kind K = Kind::Value;
  std::string SourceName, Definition;
  int64_t Min = 0, Max = 0;
  llvm::Value *Value = nullptr;
  llvm::Loop *CounterOf = nullptr;
};

/// Any other fixed value that an operation uses.
struct ScopInput {
  std::string Name, Type;
  /// The bits of a constant.
  std::optional<uint64_t> Constant;
  llvm::Value *Value = nullptr;
};

struct ScopArray {
  enum class Kind : uint8_t {
    Memory,
    /// The first subscript selects a pointer from a table.
    Rows,
    /// Only the region sees it.
    Temporary,
    /// A scalar that is read after the region.
    Result,
    Errno,
  };
  std::string Name;
  Kind K = Kind::Memory;
  std::string SourceName, ElementType;
  unsigned Dimensions = 0;
  /// For memory and rows: the bytes between elements in each dimension.
  std::vector<std::string> Strides;
  /// The extent of each dimension, or `*` where the strides do not give it.
  std::vector<std::string> Sizes;
  /// Where a row's pointer is in its entry of the table.
  int64_t TableOffset = 0;
  llvm::Value *Base = nullptr;
};

struct ScopAccess {
  /// Its place in ScopModel::Arrays.
  unsigned Array = 0;
  bool IsWrite = false;
  /// Whether data decides if it happens, or where.
  bool IsUncertain = false, IsIndirect = false;
  /// From instances to the elements that they may touch.
  isl::Map Relation;
  llvm::Instruction *Instruction = nullptr;
};

/// A node of a statement's operation graph. Operands precede their users.
struct ScopOperation {
  struct Term {
    std::string Scale;
    isl::PwAff Value;
  };
  /// An opcode of LLVM, or `input`, `index`, `test`, `all`, `any` or `not`.
  std::string Opcode;
  /// Of the result, or of the stored value.
  std::string Type;
  std::vector<unsigned> Operands;
  /// It has an effect only if this operation is true.
  std::optional<unsigned> Predicate;
  /// The place of a load's or a store's access, or of an input.
  std::optional<unsigned> Access, Input;
  /// The predicate of a comparison, or the name of a callee.
  std::string Detail;
  /// Fast-math flags.
  std::vector<std::string> Flags;
  /// An `index` is their sum, added to its operand if it has one.
  std::vector<Term> Terms;
  /// A `getelementptr` adds Offset, and each further operand times its scale.
  std::vector<int64_t> Scales;
  int64_t Offset = 0;
  /// The instances in which a `test` is true.
  isl::Set Condition;
  llvm::Instruction *Instruction = nullptr;
};

struct ScopDimension {
  std::string Name;
  /// Null for the loop that a memset or a memcpy stands for.
  llvm::Loop *Loop = nullptr;
  llvm::PHINode *InductionVariable = nullptr;
};

struct ScopStatement {
  std::string Name;
  isl::Set Domain;
  /// From instances to their time in the source, in lexicographic order.
  isl::Map Schedule;
  /// Outermost first.
  std::vector<ScopDimension> Dimensions;
  std::vector<ScopAccess> Accesses;
  std::vector<ScopOperation> Operations;
  /// Those of its operations, in order.
  std::vector<llvm::Instruction *> Instructions;
};

/// A store that never runs in the model.
struct ScopDeadStore {
  std::string Name;
  /// The place of the assumption that rules it out. None if the store could not
  /// run anyway.
  std::optional<unsigned> Assumption;
  llvm::Instruction *Instruction = nullptr;
};

struct ScopAssumption : GuardCondition {
  /// The parameters for which it holds, if isl can express that.
  isl::Set Holds;
};

struct ScopDependence {
  enum class Kind : uint8_t { Flow, Anti, Output };
  Kind K = Kind::Flow;
  /// Places in ScopModel::Statements and ScopModel::Arrays.
  unsigned Source = 0, Target = 0, Array = 0;
  /// Whether the two only need to not run at the same time.
  bool IsReduction = false;
  /// From earlier instances to later ones that touch the same element.
  isl::Map Pairs;
};

struct ScopModel {
  std::string Function, Name;
  /// `file:first-last`, or empty.
  std::string Location;
  std::vector<ScopParameter> Parameters;
  std::vector<ScopInput> Inputs;
  std::vector<ScopArray> Arrays;
  /// In the order of the source.
  std::vector<ScopStatement> Statements;
  std::vector<ScopDeadStore> DeadStores;
  /// The model is exact when all of these hold.
  std::vector<ScopAssumption> Assumptions;
  /// Parameter values, among them all that meet the assumptions.
  isl::Set Context;
  /// The order of the source.
  isl::Tree ScheduleTree;
};

} // namespace polly

#endif
