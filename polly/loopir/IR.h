//===- IR.h - The loop IR ---------------------------------------*- C++ -*-===//
//
// What lies between a schedule and LLVM IR. Statements form a tree, whose
// bounds and subscripts are Exprs over 64-bit variables. Its leaves are
// Instances: lists of typed instructions in SSA form. Syntax.h gives each node
// its text.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOOPIR_IR_H
#define POLLY_LOOPIR_IR_H

#include "polly/model/Expr.h"
#include "polly/model/MathFunctions.h"
#include "polly/model/OperationTable.h"
#include "polly/model/Values.h"
#include <variant>

namespace polly::loopir {

enum class VarId : unsigned {};
enum class BufferId : unsigned {};
enum class TypeId : unsigned {};
/// The place of an instruction in its Instance.
enum class ValueId : unsigned {};
/// These three number the inputs, computations and accesses of the source.
enum class InputId : unsigned {};
enum class ComputationId : unsigned {};
enum class AccessId : unsigned {};

template <typename Id> constexpr unsigned numberOf(Id Own) {
  return static_cast<unsigned>(Own);
}

inline Expr exprOf(VarId Variable) {
  return Expr::variable(numberOf(Variable));
}

constexpr TypeId Boolean{BooleanType};

struct Type {
  TypeId Element = Boolean;
  unsigned Lanes = 1;
};

struct Buffer {
  enum class Kind : uint8_t {
    /// Memory of the program's own.
    Array,
    /// The same, behind a table of pointers, which the first subscript selects.
    Rows,
    /// Has memory only after an Allocate or a View.
    Local,
  };
  Kind K = Kind::Local;
  std::string Name;
  /// The bytes between elements, for each subscript. A temporary has none until
  /// its storage is contracted.
  std::vector<Expr> Strides;
  /// Where in an entry of the table its pointer lies.
  int64_t TableOffset = 0;
};

struct Address {
  BufferId Buffer{};
  std::vector<Expr> Subscripts;
};

//===-- Instructions ------------------------------------------------------===//

/// A value that is fixed while the program runs.
struct Input {
  InputId Number{};
};

struct Zero {};

/// An expression of the variables, cut to the type. A condition is a boolean.
struct Index {
  Expr Value;
};

/// Base + lane * Stride.
struct Ramp {
  Expr Base, Stride;
};

/// Its operand in every lane.
struct Broadcast {};

struct Extract {
  unsigned Lane = 0;
};

/// A vector of its operands.
struct Assemble {};

/// Whether any lane of its operand is true.
struct AnyLane {};

/// Of a condition and two values.
struct Select {
  /// Whether the code takes a 1 for the second value, which nothing needs.
  bool IsQuiet = false;
};

struct NonNegative {};

/// Whether its two operands differ in any bit.
struct Differs {};

/// Of a pointer and a number of bytes.
struct PointerAdd {};

/// The low bits of its operands, side by side in one word, the first lowest.
struct Join {};

/// Of a sum and two such words: it adds the products of their parts. Halves are
/// signed. Of bytes, those of the first word are unsigned.
struct Dot {
  unsigned Parts = 2;
};

/// Of two integers.
struct Xor {};
struct Minus {};

/// Picks lanes from its two operands. Those of the second are numbered after
/// those of the first.
struct Shuffle {
  std::vector<unsigned> Lanes;
};
/// The wrapping sum of the lanes of its operand, which are integers.
struct LaneSum {};
/// The sum of its two operands. With none, the value that adding leaves out.
struct Plus {};
/// An operation of the source, on other operands.
struct Compute {
  Opcode Code = Opcode::None;
  ComputationId Source{};
  /// Whether it is part of a sum that may run in another order.
  bool IsReorderable = false;
  /// Of the calls that set errno, the one with the highest rank decides, and
  /// the later of two equal ones. A vector has a rank for each lane in turn.
  std::vector<Expr> Rank = {};
  MathCall Math = {};
  /// As in Operation.
  std::optional<unsigned> QuietOperand = std::nullopt;

  VectorForm vectorForm() const { return vectorFormOf(Code, Math); }
};

/// What a load must do about the program's Hazards.
enum class Aliasing : uint8_t {
  None,
  /// It may lie in one, so it keeps its place among the stores.
  Possible,
  /// It runs early, and abandons the Attempt if it lies in one.
  Checked,
  /// Possible, and it moves by a fixed step in its Repeat.
  Linear,
  /// It runs early, and a CheckRange follows its Repeat.
  Deferred,
};

struct MemoryAccess {
  Address Place;
  /// The bytes from one lane to the next.
  Expr LaneStride;
  unsigned Alignment = 1;
  /// If so, the last operand is the address, or for a gather a vector of them.
  /// Those subscripts that are constant say nothing.
  bool IsIndirect = false;
  /// If not empty: the address is the first of these plus a function of the
  /// others.
  std::vector<Expr> AddressTerms = {};
  /// Whether lanes may meet in the buffer, and so must take turns.
  bool IsOrdered = false;
  Aliasing Overlap = Aliasing::None;
};

struct Load : MemoryAccess {
  /// Whether no store touches what it reads. It means nothing for a local
  /// buffer.
  bool IsUnwritten = false;
};

/// Stores its first operand.
struct Store : MemoryAccess {};

/// Any address will do.
struct Prefetch {
  Address Place;
};

/// Prints Label and the numbers, and then its operand if it has one.
struct Trace {
  std::string Label;
  std::vector<Expr> Numbers;
};

/// Unless its operand is true, the next Count instructions have no effect and
/// give zero. None of them is a Skip.
struct Skip {
  unsigned Count = 0;
  /// For the cost model: in about how many runs the operand is true.
  enum class Share : uint8_t { Unknown, Few, Never };
  Share Runs = Share::Unknown;
};

/// Starts a loop inside an instance:
///
///   repeat, carried..., head..., while, body..., again, after...
///
/// Only an After takes a value out of it.
struct Repeat {
  /// For the cost model. Of several lanes, it takes the trips of the longest or
  /// of the shortest, or what one or the longest has left after those.
  enum class Length : uint8_t { Own, Longest, Shortest, Rest, LongestRest };
  Length Trips = Length::Own;
};
/// Its operand in the first iteration, and then what Again gives it.
struct Carried {};
/// Leaves the loop unless its operand is true.
struct While {};
/// Of the next value of each Carried.
struct Again {};
/// The last value of its operand, which precedes the While. Zero if the loop
/// did not run.
struct After {};

/// Abandons the Attempt if an element between two addresses lies in a hazard.
struct CheckRange {};

struct Instr {
  /// Of the result, or of the stored value.
  Type T;
  std::variant<Input, Zero, Index, Ramp, Broadcast, Extract, Assemble, AnyLane,
               Select, NonNegative, Differs, PointerAdd, Compute, Load, Store,
               Prefetch, Trace, Skip, Join, Dot, Xor, Minus, Shuffle, LaneSum,
               Plus, Repeat, Carried, While, Again, After, CheckRange>
      Op;
  /// Earlier instructions of the same Instance.
  std::vector<ValueId> Operands = {};
  /// Where this boolean is false, it has no effect and gives zero.
  std::optional<ValueId> Predicate = {};

  template <typename Kind> bool is() const {
    return std::holds_alternative<Kind>(Op);
  }
};

//===-- Statements --------------------------------------------------------===//

struct Stmt;
/// Runs in order. What a Let, an Allocate or a View defines lasts to its end.
using Block = std::vector<Stmt>;

/// One instance of a statement, a vector of them, or a copy.
struct Instance {
  /// For the user to read.
  std::string Name;
  std::vector<Expr> Counters;
  std::vector<Instr> Code = {};
  /// The access whose source line it has.
  std::optional<AccessId> Line = {};
  /// Takes the value of the last instruction, a boolean, as a Let would.
  std::optional<VarId> Defines = {};

  const Instr &operator[](ValueId Value) const { return Code[numberOf(Value)]; }
  ValueId add(Instr Next) {
    Code.push_back(std::move(Next));
    return ValueId(Code.size() - 1);
  }
};

struct Let {
  VarId Variable{};
  Expr Value;
};

/// Gives a local buffer memory, whose contents are undefined.
struct Allocate {
  enum class Space : uint8_t {
    /// It has constant subscripts, or is tiny.
    Registers,
    Stack,
    /// The program's scratch memory.
    Scratch,
    /// In a Kernel: the threads of a block share it.
    Shared,
  };
  BufferId Buffer{};
  Expr Bytes;
  Space In = Space::Scratch;
};

/// Makes a local buffer start at Then if Condition holds, and otherwise at
/// Else.
struct View {
  BufferId Buffer{};
  Expr Condition;
  Address Then, Else;
};

struct If {
  Expr Condition;
  Block Then, Else = {};
};

/// What LLVM's loop passes may do to a loop.
enum class LoopHint : uint8_t {
  /// It is final. Leaving it alone also keeps the compile short.
  Final,
  /// It may be unrolled completely.
  Unroll,
  Vectorize,
  /// It is where the time goes, so its own overhead is worth cutting.
  UnrollByFour,
};

/// A simpler body, which does the same in a part of a loop's range.
struct Interior {
  ExprRange Range;
  Block Body;
};

/// Asks that Lanes * Copies iterations run together, as Copies vectors.
struct Grouping {
  unsigned Lanes = 1, Copies = 1;
  /// An iteration's place in its group; 0 for one that runs alone.
  VarId Slot{};
  std::optional<Interior> Inside = {};
};

struct For {
  VarId Counter{};
  ExprRange Range;
  /// Positive.
  Expr Step = 1;
  Block Body = {};
  LoopHint Hint = LoopHint::Final;
  /// If the range has gaps: the first value from Counter on that is in none.
  std::optional<Expr> Resume = {};
  /// What the schedule asks for, until a pass has done it.
  bool IsParallel = false;
  std::optional<Grouping> Group = {};
  /// What has been done to it, as lines for the user's listing.
  std::vector<std::string> Notes = {};
  /// Asks that the vectors of the loop inside run across its iterations.
  bool JoinsRows = false;
};

/// Counts from 0 to Copies - 1. Each instance in the body runs for all copies
/// before the next does, and nothing else there may depend on the counter.
struct Jam {
  VarId Counter{};
  unsigned Copies = 1;
  Block Body = {};
};

/// The same, for iterations that meet only in ordered accesses.
struct Vector {
  VarId Counter{};
  unsigned Lanes = 1;
  Block Body = {};
  /// If so, each lane has scalars of its own, and lanes may meet anywhere.
  bool IsScalar = false;
};

/// Runs Body, unless one of its checked loads abandons it for Otherwise. No
/// store precedes those.
struct Attempt {
  Block Body, Otherwise;
};

/// Runs the body on each of some threads, and waits for all. There is just one
/// unless IsLarge.
struct Launch {
  VarId Worker{}, Workers{};
  Expr IsLarge;
  Block Body = {};
};

/// Inside a Launch: the workers claim the items below Count as they go, and run
/// the body for each chunk of them from First to Last.
struct Claim {
  VarId First{}, Last{};
  Expr Count;
  Block Body = {};
};

/// Runs the body in a function of its own.
struct Outline {
  std::string Name;
  Block Body = {};
  /// For the user's listing.
  std::string Note = {};
};

/// Calls the user's own function in place of a part of the region.
struct Opaque {
  std::string Callee;
};

/// The loops of `C[m, n] = f(C[m, n], a(m, k), b(k, n))`, where m, n and k may
/// each be several, and the blocks in which they are to run.
struct Contract {
  struct Axis {
    VarId Counter{};
    ExprRange Range;
  };
  /// The rows or the columns.
  struct Side {
    std::vector<Axis> Axes;
    /// The values a, or b.
    std::vector<ValueId> Operands;
    /// The same values in a quicker form, which holds in the FullSteps.
    std::vector<ValueId> InFullSteps;
    /// Each is at least 0 where an instance needs the operands.
    std::vector<Expr> Faces;
    /// Of a register tile along the last axis, and the tiles of a cache block.
    unsigned Width = 1;
    int64_t BlockTiles = 1;
    /// The most that a block packs, in terms of the parameters.
    Expr PackedBytes;
  };
  Side Rows, Columns;
  std::vector<Axis> Reduction;
  int64_t BlockDepth = 1;
  unsigned Lanes = 1;
  /// Each is at least 0 at an instance, and at an element of C that one
  /// updates. With faces, there is one axis of each kind, and slopes are -1, 0
  /// or 1.
  std::vector<Expr> Faces, OutputFaces;
  /// The loads of the parts of C, in the order of their stores.
  std::vector<ValueId> Accumulators;
  Instance Update;
  bool IsParallel = false;
  /// Asks that Update, a sum of narrow products, take so many steps at a time.
  unsigned JoinedSteps = 1;
  /// Once it does: how many steps of the last axis lack none of their parts.
  Expr FullSteps = 0;
  /// If not 0, this is what a 0 in a row is packed as. What such a row would
  /// sum up to is taken off each sum.
  int64_t RowOffset = 0;
  /// Only this worker's share of the tiles runs.
  Expr Worker = 0, Workers = 1;
};

/// Runs the body on a GPU, once for each thread of each block. Kernels and
/// copies to and from the GPU take effect in order.
struct Kernel {
  VarId BlockNumber{}, Thread{};
  Expr Blocks = 1;
  unsigned Threads = 1;
  Block Body = {};
  /// For the user's listing.
  std::string Note = {};
};

/// Waits for all threads of the block, each of which must reach it.
struct Barrier {};

/// Copies Count adjacent elements of Unit bytes. Without From, it clears them.
struct Copy {
  Address To;
  std::optional<Address> From;
  Expr Count;
  int64_t Unit = 1;
};

/// Waits for the GPU, and runs the body only if all its work has succeeded.
struct Commit {
  Block Body;
};

struct Stmt {
  template <typename Kind> Stmt(Kind Own) : Node(std::move(Own)) {}

  template <typename Kind> Kind *as() { return std::get_if<Kind>(&Node); }
  template <typename Kind> const Kind *as() const {
    return std::get_if<Kind>(&Node);
  }

  std::variant<Instance, Let, Allocate, View, If, For, Jam, Vector, Launch,
               Claim, Outline, Opaque, Contract, Kernel, Barrier, Copy, Commit,
               Attempt>
      Node;
};

/// The memory of a program with kernels, which has all other buffers in it.
/// The host reaches the GPU's part only by copying between the same offsets of
/// the two. Their first DeviceAlignment bytes belong to the run-time library.
struct DeviceMemory {
  Allocate OnDevice, Mirror;
};

/// Bytes that the program writes, and that a load may name through another
/// buffer.
struct Hazard {
  BufferId Buffer{};
  ExprRange Bytes;
};

struct LikelyValue {
  VarId Parameter{};
  int64_t Value = 1;
};

struct Program {
  /// They start with the model's types, parameters and arrays, in its order.
  std::vector<ValueType> Types;
  std::vector<std::string> Variables;
  std::vector<Buffer> Buffers;
  /// The variables that have a value from the start.
  std::vector<VarId> Parameters;
  /// The values that some of them probably have, the likeliest first.
  std::vector<LikelyValue> Likely;
  std::vector<Hazard> Hazards;
  Block Body;

  /// The program may run only if this holds.
  Expr Precondition = 1;
  /// Has memory from the start, which the guard provides.
  std::optional<Allocate> Scratch;
  /// One of the parameters, if there are threads: no Launch has more workers.
  std::optional<VarId> MaxWorkers;
  std::optional<DeviceMemory> Device;

  const Buffer &operator[](BufferId Id) const { return Buffers[numberOf(Id)]; }
  int64_t bytesOf(TypeId Id) const { return Types[numberOf(Id)].Bytes; }

  VarId addVariable(std::string Name);
  /// A local buffer whose one subscript counts bytes.
  BufferId addBytes(std::string Name);
  /// That of the variables.
  TypeId indexType();

  /// The bytes from the start of the buffer, or of the row.
  Expr offsetOf(const Address &Place) const;
};

/// Buffers start at multiples of this, so that no vector straddles two lines.
constexpr int64_t BufferAlignment = 64, DeviceAlignment = 256;

} // namespace polly::loopir

#endif
