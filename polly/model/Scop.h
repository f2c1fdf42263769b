//===- Scop.h - The polyhedral model of a region ----------------*- C++ -*-===//
//
// A Scop holds no LLVM IR. Its types, inputs and computations are numbers that
// the Binding of the extraction maps back to the IR. Sets and functions of a
// statement live in an unnamed space with one dimension for each of its loops.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_SCOP_H
#define POLLY_MODEL_SCOP_H

#include "polly/model/Expr.h"
#include "polly/model/MathFunctions.h"
#include "polly/model/OperationTable.h"
#include "polly/model/Permissions.h"
#include "polly/model/Values.h"
#include "polly/support/Hint.h"
#include "polly/support/Isl.h"
#include "llvm/ADT/SmallVector.h"
#include <variant>

namespace polly {

/// A value that is fixed while the region runs. Parameter N is variable N.
struct Parameter {
  enum class Kind : uint8_t {
    /// An integer input, taken as signed; a boolean is 0 or 1.
    Integer,
    /// The address in a pointer input.
    Address,
    /// The value of Definition.
    Derived,
    /// The extremes of the integers of Type that lie Definition bytes from
    /// Input, and every Stride bytes after that, Count in all. Only those count
    /// whose number, as EntryVariable, passes IsEntry.
    TableMinimum,
    TableMaximum,
    /// The address of the calling thread's errno.
    ErrnoAddress,
    /// How often the first loop goes on, which the guard finds by running all
    /// that decides it.
    TripCount,
  };
  Kind K = Kind::Integer;
  std::string Name;
  unsigned Input = NoIndex;
  Expr Definition, Count, IsEntry = 1;
  int64_t Stride = 0;
  /// If set, each entry counts from the one this many bytes from it.
  std::optional<int64_t> Start;
  unsigned Type = NoIndex;
  /// The guard fails outside this range.
  int64_t Min = -ParameterLimit, Max = ParameterLimit;
  /// How many checks must pass before the value may be computed. NoIndex if the
  /// model does not use it.
  unsigned Stage = NoIndex;

  /// The values that it probably has, the likeliest first.
  using Values = llvm::SmallVector<int64_t, 2>;
  Hint<Values> Likely = {};

  /// Whether the statements may depend on it.
  bool isSize() const { return Stage != NoIndex && K != Kind::Address; }
};

struct Array {
  enum class Kind : uint8_t {
    /// Memory at the pointer input Base.
    Memory,
    /// Memory behind a table of row pointers at Base. The first subscript
    /// selects the pointer, which is TableOffset bytes into its entry.
    Rows,
    /// Storage that only the region sees; its layout follows the schedule.
    /// The first subscripts are the counters of Loops.
    Temporary,
    /// A scalar that is read after the region.
    Result,
    /// errno, for a user who reorders calls. The optimizer ranks them.
    Errno,
  };
  Kind K = Kind::Memory;
  std::string Name;
  unsigned Base = NoIndex;
  /// The bytes between elements in each dimension. The last is constant.
  /// Temporaries have none.
  std::vector<Expr> Strides;
  int64_t TableOffset = 0;
  /// Of a Temporary or Result.
  unsigned Type = NoIndex;
  std::vector<unsigned> Loops;
  /// Whether it is a copy that is there for the sake of its layout.
  bool IsPromoted = false;
  /// Whether it is a Temporary that stands for an array of the source.
  bool IsPrivate = false;
  /// If that comes from the heap: how many loops are around its allocation.
  unsigned AllocatedAt = NoIndex;
};

struct Access {
  unsigned Array = NoIndex;
  bool IsWrite = false;
  /// Whether data decides if, or where, the access happens.
  bool IsUncertain = false;
  /// Whether data decides the address. Those of its subscripts that move with
  /// no loop may then have any value.
  bool IsIndirect = false;
  std::vector<isl::PwAff> Subscripts;
  /// The instances that may make the access; null for all.
  isl::Set Where;
  /// How many elements of the last dimension it covers.
  unsigned Width = 1;
  unsigned Alignment = 1;
  /// The number of the instruction that makes it, or NoIndex.
  unsigned Source = NoIndex;
  /// Whether it is one of two that stand for `a[c ? i : j]`.
  bool IsAlternative = false;
  /// Whether it is a load that may lie in one of the model's Hazards.
  bool MayAlias = false;
  /// Whether it loads only elements that no store touches, in a written array.
  bool IsUnwritten = false;
};

/// A node of a statement's operation graph. Operands precede their users.
///
/// A loop that is not modelled is part of its statement:
///
///   Repeat, Carried..., head..., While, body..., Again, After...
///
/// What is not speculatable in it has a predicate that needs its Repeat.
struct Operation {
  enum class Kind : uint8_t {
    /// Input number Source.
    Input,
    /// The sum of Terms, cut to the type, or added to a pointer operand.
    Index,
    /// Whether the instance is in Condition.
    Test,
    /// Computation number Source.
    Compute,
    Select,
    /// The second operand of these matters only if the first does not decide.
    And,
    Or,
    Not,
    /// Access number Source. An indirect one has its address as last operand.
    Load,
    Store,
    /// Starts a loop, in which it is true.
    Repeat,
    /// Of a Repeat and the value in the first iteration.
    Carried,
    /// Of a Repeat and a condition. It leaves the loop unless that holds.
    While,
    /// Of a While, and of each Carried in turn, followed by its next value.
    Again,
    /// Of an Again and a value of the head: the last that it had, or zero if
    /// the loop did not run.
    After,
  };
  struct Term {
    Expr Scale;
    isl::PwAff Value;
  };

  Kind K = Kind::Input;
  /// Of the result, or of the stored value.
  unsigned Type = NoIndex;
  unsigned Source = NoIndex;
  std::vector<unsigned> Operands;
  /// The operation has an effect only if this boolean operation is true.
  unsigned Predicate = NoIndex;
  std::vector<Term> Terms;
  isl::Set Condition;

  /// Of a Compute.
  Opcode Code = Opcode::None;
  MathCall Math = {};
  /// Whether the IR lets chains of this reduction be regrouped and reordered.
  bool IsReorderable = false;
  /// The operand that is 1 in an idle lane. See QuietLanesAttribute.
  std::optional<unsigned> QuietOperand = std::nullopt;
  /// Whether a signed integer result has 64 bits, or else cannot wrap.
  bool IsExact = false;
  /// Of a call, if calls may set errno to different values: its place in the
  /// region, and in each loop around it. With the counters between them, these
  /// give the order of the source.
  std::vector<unsigned> Rank = {};
  /// The share of its loop's iterations in which branch weights say that the
  /// source runs it. 0 if they do not say.
  Hint<double> Frequency = {};

  const OperationInfo &info() const { return infoOf(Code); }
  bool setsErrno() const { return polly::setsErrno(Code); }
  VectorForm vectorForm() const { return vectorFormOf(Code, Math); }
  /// The operands and the predicate.
  llvm::SmallVector<unsigned, 4> needs() const;
  bool isAccess() const { return K == Kind::Load || K == Kind::Store; }
  /// Whether it only says that its loop is running.
  bool isLoopPredicate() const { return K == Kind::Repeat || K == Kind::While; }
};

/// A set of a statement's dimensions.
using DimensionSet = uint32_t;

constexpr DimensionSet only(unsigned Dimension) { return 1U << Dimension; }

struct Statement {
  /// The loops around it, outermost first. Each counts up by one.
  std::vector<unsigned> Loops;
  isl::Set Domain;
  std::vector<Operation> Operations;
  std::vector<Access> Accesses;
  /// The number in its name. NoIndex for a copy that the source does not have.
  unsigned Number = NoIndex;
  /// The operation that says whether its innermost loop runs, if data does.
  unsigned Gate = NoIndex;

  bool setsErrno() const;
  /// Whether it has loops of its own.
  bool isCompound() const;
  /// Whether those write \p Array.
  bool writesInOwnLoop(unsigned Array) const;
  bool mayAlias() const;
  /// Whether it must run on the thread that runs the region.
  bool isThreadBound() const;
};

/// A store, by the number of its instruction, that never runs once the check
/// Cause has passed. With NoIndex, no check is the cause.
struct DeadStore {
  unsigned Source = 0, Cause = NoIndex;
};

struct SourceLoop {
  std::string Name;
  /// The most iterations that one execution can have.
  int64_t MaxTripCount = ParameterLimit;
  /// Whether the original has a side exit, such as a bounds check, in it.
  bool HasSideExit = false;
  /// Whether LLVM's vectors never run in it, for a reason that the model lacks.
  Hint<bool> StaysScalar = {};
  /// Whether it runs over a window that moves by a run-time step.
  Hint<bool> IsWindow = {};
  /// The trips that a plan is to be best for, as from a profile; or 0.
  Hint<double> ExpectedTrips = {};
  /// What pragmas forbid: to run its own iterations in lanes, and any vectors
  /// or unrolling of the statements in it.
  bool HasNoLanes = false, HasNoVectors = false, HasNoUnrolling = false;
};

/// Bytes that the region touches in each of the rows Rows of a table. With no
/// table (Array is NoIndex), Bytes are addresses.
struct Span {
  unsigned Array = NoIndex;
  ExprRange Rows, Bytes;
  bool IsWritten = false;
  /// Whether the original follows the row EntryVariable of that range.
  Expr IsRow = 1;
};

/// A condition on data around a loop. For all values of the dimensions Moving
/// but Sampled, it must hold at one of a few values of those.
struct Gate {
  /// Its last operation is the condition.
  Statement Test;
  DimensionSet Moving = 0, Sampled = 0;
  /// Of each dimension.
  std::vector<ExprRange> Ranges;
};
constexpr int64_t GateSamples = 8;
constexpr const char *GatesAreOpen = "the data seldom makes it skip a loop";

/// In a scan of tables: the entry that was just read, and the counter of the
/// loop at each depth.
constexpr unsigned EntryVariable = 1 << 20;
constexpr unsigned scanVariable(unsigned Depth) {
  return EntryVariable + 1 + Depth;
}

/// Of the entries that one test reads.
constexpr unsigned entryVariable(unsigned Number) {
  return EntryVariable + 64 * Number;
}

/// The value of Type that lies Offset bytes from Input.
struct ScanEntry {
  unsigned Input = NoIndex, Type = NoIndex;
  Expr Offset;
};

/// Fails the guard unless the comparison Test gives Outcome for the first entry
/// or, with no Test, unless Holds.
struct EntryTest {
  std::vector<ScanEntry> Entries;
  Expr Holds;
  unsigned Test = NoIndex;
  bool Outcome = true;
};

struct ScanStep;

struct ScanLoop {
  unsigned Variable = 0;
  ExprRange Range;
  std::vector<ScanStep> Body;
};

struct ScanStep {
  Expr Condition;
  std::variant<ScanLoop, EntryTest> Action;
};

/// One step of the guard, which may rely on all steps before it.
struct Check {
  enum class Kind : uint8_t {
    Size,
    Overflow,
    Shape,
    SideExit,
    Overlap,
    Stride,
    Data
  };
  Kind K = Kind::Size;
  /// Fails as well if its arithmetic overflows.
  Expr Condition = 1;
  /// No written span may overlap another span.
  std::vector<Span> Spans;
  /// What it shows, for the user, if it is about named arrays.
  std::string Subject;
  /// The parameters that pass, if isl knows.
  isl::Set Passing;
  /// Tests entries of tables in the order in which the original reads them.
  std::vector<ScanStep> Tables = {};
  /// A slower test, which will do as well where Condition fails.
  Expr Otherwise = 0;
};

/// Bytes of an array that the region writes, counted from its base, which the
/// guard cannot keep a load away from.
struct Hazard {
  unsigned Array = NoIndex;
  ExprRange Bytes;
};

struct Scop {
  isl_ctx *Ctx = nullptr;
  /// The first is the boolean type.
  std::vector<ValueType> Types;
  std::vector<Parameter> Parameters;
  std::vector<SourceLoop> Loops;
  std::vector<Array> Arrays;
  /// In the order of the source.
  std::vector<Statement> Statements;
  std::vector<DeadStore> DeadStores;
  /// The model is exact when all of these pass.
  std::vector<Check> Guard;
  /// What the check of Kind::Data tests, after all others.
  std::vector<Gate> Gates;
  /// If there are any, one statement in one loop makes all stores to memory.
  /// Its iterations keep their order, and lanes check each load that MayAlias.
  std::vector<Hazard> Hazards;
  /// Parameter values, among them all for which the guard passes.
  isl::Set Context;
  Permissions Allowed;
  /// Whether it does less than the source, so that any order may gain.
  Hint<bool> SavesWork = {};
};

/// What the permissions and the pragmas of its loops allow of \p Stmt.
bool allowsLanes(const Scop &S, const Statement &Stmt, unsigned Dimension);
bool allowsUnrolling(const Scop &S, const Statement &Stmt);

/// The elements that each instance of \p Domain may touch through \p A.
isl::Map accessRelation(const Scop &S, const Access &A, const isl::Set &Domain);

/// Whether the two always name the same element.
bool sameElement(const Access &A, const Access &B);

/// Whether \p Array is one that no statement stores to.
bool isReadOnly(const Scop &S, unsigned Array);

/// How many outer loops the two statements share.
unsigned commonDepth(const Statement &A, const Statement &B);

/// The position of \p Loop among the statement's loops, or NoIndex.
unsigned dimensionOf(const Statement &S, unsigned Loop);

/// The dimensions that \p F changes with.
DimensionSet dimensionsOf(const isl::PwAff &F);

/// The dimension whose plain counter \p Subscript is, or NoIndex.
unsigned counterIn(const isl::PwAff &Subscript);

/// The change of \p F for each step of \p Dimension, if it is always the same.
std::optional<int64_t> slopeOf(const isl::PwAff &F, unsigned Dimension);

/// The value of \p E if each size is as close to \p Size as it can be. What is
/// subtracted is taken for a lower bound, which is close to 0.
double typicalValue(const Scop &S, const Expr &E, int64_t Size = 1000);

/// Adds the check that the parameters are in \p Wanted, and narrows the
/// context. False if it could never pass.
bool narrowContext(Scop &S, const isl::Set &Wanted);

/// The inputs that operations take, in order of first use.
std::vector<unsigned> usedInputs(const Scop &S);

/// The iterations of the \p Depth outer loops in which \p Stmt runs.
isl::Set outerIterations(const Scop &S, const Statement &Stmt, unsigned Depth);

/// Whether \p Stmt has no instance in the context.
bool neverRuns(const Scop &S, const Statement &Stmt);

std::string nameOf(const Statement &Stmt);
const char *nameOf(Check::Kind Kind);

/// These use the names of the source.
std::string describe(const Scop &S, const Expr &E);
std::string describe(const Scop &S, const Check &C);
std::string describeWorthwhile(const Scop &S, const Expr &Condition);

} // namespace polly

#endif
