//===- Syntax.h - The text of each node -------------------------*- C++ -*-===//
//
//   params(n)
//   array a[8*n, 8]
//   for i = 0 to n - 1 {
//     do Stmt0(i) {
//       %0 = load double a[i, i]
//       %1 = compute double FAdd #0 of(%0, %0)
//       store double a[i, 0] of(%1)
//     }
//   }
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOOPIR_SYNTAX_H
#define POLLY_LOOPIR_SYNTAX_H

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/StringRef.h"

namespace polly::loopir {

/// In the order of the alternatives of Instr::Op and Stmt::Node.
inline constexpr llvm::StringLiteral InstructionKeywords[] = {
    "input",     "zero",   "index",   "ramp",        "broadcast", "extract",
    "assemble",  "any",    "select",  "nonnegative", "differs",   "ptradd",
    "compute",   "load",   "store",   "prefetch",    "trace",     "skip",
    "join",      "dot",    "xor",     "minus",       "shuffle",   "sum",
    "plus",      "repeat", "carried", "while",       "again",     "after",
    "checkrange"};
inline constexpr llvm::StringLiteral StatementKeywords[] = {
    "do",       "let",    "allocate", "view",  "if",      "for",
    "jam",      "vector", "launch",   "claim", "outline", "opaque",
    "contract", "kernel", "barrier",  "copy",  "commit",  "attempt"};

/// Text is the printer or the parser. Both walk a node in the same way: one
/// reads its fields, and the other sets them.
template <typename Text> class Syntax {
public:
  void walk(Program &P) {
    list("params", P.Parameters, [&](VarId &Size) { io().declare(Size); });
    list("likely", P.Likely, [&](LikelyValue &Own) {
      io().variable(Own.Parameter);
      field("is", Own.Value, int64_t(1));
    });
    io().endLine();
    io().buffers([&](Buffer &Own) {
      io().choice(Own.K, {"array", "rows", "local"});
      io().bufferName(Own);
      io().items("[", Own.Strides, "]", [&](Expr &Stride) { walk(Stride); });
      field("at", Own.TableOffset, int64_t(0));
    });
    list("hazards", P.Hazards, [&](Hazard &Own) {
      io().buffer(Own.Buffer);
      walk("bytes", Own.Bytes);
    });
    if (!P.Hazards.empty())
      io().endLine();
    optional("workers", P.MaxWorkers, [&](VarId &Most) {
      io().variable(Most);
      io().endLine();
    });
    if (io().clause("requires", !P.Precondition.is(1))) {
      walk(P.Precondition);
      io().endLine();
    }
    optional("scratch", P.Scratch, [&](Allocate &Own) {
      walk(Own);
      io().endLine();
    });
    optional("device", P.Device, [&](DeviceMemory &Own) {
      walk(Own.OnDevice);
      walk("mirror", Own.Mirror);
      io().endLine();
    });
    statements(P.Body);
  }

private:
  Syntax() = default;
  friend Text;

  Text &io() { return static_cast<Text &>(*this); }

  template <typename... Parts> void walk(const char *Token, Parts &...Rest) {
    io().token(Token);
    (walk(Rest), ...);
  }
  void walk(Expr &E) { io().expression(E); }
  void walk(int64_t &Number) { io().number(Number); }
  void walk(unsigned &Number) {
    int64_t Wide = Number;
    walk(Wide);
    Number = Wide;
  }
  void walk(ValueId &Value) { io().value(Value); }
  void walk(ExprRange &Range) {
    walk(Range.Min);
    walk("to", Range.Max);
  }
  void walk(Address &Place) {
    io().buffer(Place.Buffer);
    io().items("[", Place.Subscripts, "]", [&](Expr &E) { walk(E); });
  }
  void walk(Block &Body) {
    io().open();
    statements(Body);
    io().close();
  }

  template <typename Id> void numbered(Id &Own) {
    unsigned Number = numberOf(Own);
    walk("#", Number);
    Own = Id(Number);
  }
  /// A field that is left out if it has its usual value.
  template <typename T>
  void field(const char *Keyword, T &Value, const T &Usual) {
    if (io().clause(Keyword, Value != Usual))
      walk(Value);
  }
  void flag(const char *Keyword, bool &Value) {
    Value = io().clause(Keyword, Value);
  }
  template <typename T, typename Walk>
  void optional(const char *Keyword, std::optional<T> &Value, Walk Inner) {
    if (io().clause(Keyword, Value.has_value()))
      Inner(Value ? *Value : Value.emplace());
  }
  template <typename T, typename Walk>
  void list(const char *Keyword, std::vector<T> &Items, Walk Each) {
    if (io().clause(Keyword, !Items.empty()))
      io().items("(", Items, ")", Each);
  }
  template <typename T> void list(const char *Keyword, std::vector<T> &Items) {
    list(Keyword, Items, [&](T &Item) { walk(Item); });
  }
  void counter(VarId &Counter, ExprRange &Range) {
    io().declare(Counter);
    walk("=", Range);
  }

  void statements(Block &Body) {
    io().lines(Body, Stmt(Opaque()), [&](Stmt &S) {
      io().alternative(S.Node, StatementKeywords);
      std::visit([&](auto &Node) { walk(Node); }, S.Node);
    });
  }

  template <typename Op> std::enable_if_t<std::is_empty_v<Op>> walk(Op &) {}
  void walk(Input &Own) { numbered(Own.Number); }
  void walk(Index &Own) { walk(Own.Value); }
  void walk(Ramp &Own) {
    walk(Own.Base);
    walk("by", Own.Stride);
  }
  void walk(Extract &Own) { walk(Own.Lane); }
  void walk(Dot &Own) { walk(Own.Parts); }
  void walk(Shuffle &Own) { list("lanes", Own.Lanes); }
  void walk(Select &Own) { flag("quiet", Own.IsQuiet); }
  void walk(Compute &Own) {
    io().opcode(Own.Code);
    numbered(Own.Source);
    flag("reorderable", Own.IsReorderable);
    list("rank", Own.Rank);
    if (io().clause("math", Own.Math.Function != MathFunction::Other ||
                                Own.Math.runsInLanes())) {
#define POLLY_KEYWORD(Name, ...) #Name,
      io().choice(Own.Math.Function, {POLLY_MATH_FUNCTIONS(POLLY_KEYWORD)});
#undef POLLY_KEYWORD
      io().choice(Own.Math.Lanes, {"scalar", "own", "library"});
    }
  }
  void walk(MemoryAccess &Own) {
    walk(Own.Place);
    field("by", Own.LaneStride, Expr(0));
    field("align", Own.Alignment, 1U);
    flag("indirect", Own.IsIndirect);
    list("terms", Own.AddressTerms);
    flag("ordered", Own.IsOrdered);
    if (io().clause("aliasing", Own.Overlap != Aliasing::None))
      io().choice(Own.Overlap,
                  {"none", "possible", "checked", "linear", "deferred"});
  }
  void walk(Load &Own) {
    walk(static_cast<MemoryAccess &>(Own));
    flag("unwritten", Own.IsUnwritten);
  }
  void walk(Repeat &Own) {
    if (io().clause("trips", Own.Trips != Repeat::Length::Own))
      io().choice(Own.Trips,
                  {"own", "longest", "shortest", "rest", "longestrest"});
  }
  void walk(Skip &Own) {
    walk(Own.Count);
    if (io().clause("runs", Own.Runs != Skip::Share::Unknown))
      io().choice(Own.Runs, {"unknown", "few", "never"});
  }
  void walk(Prefetch &Own) { walk(Own.Place); }
  void walk(Trace &Own) {
    io().quoted(Own.Label);
    list("at", Own.Numbers);
  }

  void walk(Instance &Own) {
    io().name(Own.Name);
    io().items("(", Own.Counters, ")", [&](Expr &E) { walk(E); });
    optional("line", Own.Line, [&](AccessId &Line) { numbered(Line); });
    optional("defines", Own.Defines, [&](VarId &Id) { io().declare(Id); });
    io().open();
    unsigned Place = 0;
    io().lines(Own.Code, Instr(), [&](Instr &I) {
      io().result(ValueId(Place++), I);
      io().alternative(I.Op, InstructionKeywords);
      io().type(I.T);
      std::visit([&](auto &Op) { walk(Op); }, I.Op);
      list("of", I.Operands);
      optional("when", I.Predicate, [&](ValueId &Runs) { walk(Runs); });
    });
    io().close();
  }
  void walk(Let &Own) {
    io().declare(Own.Variable);
    walk("=", Own.Value);
  }
  void walk(Allocate &Own) {
    io().buffer(Own.Buffer);
    walk("bytes", Own.Bytes);
    io().token("in");
    io().choice(Own.In, {"registers", "stack", "scratch", "shared"});
  }
  void walk(View &Own) {
    io().buffer(Own.Buffer);
    walk("=", Own.Then);
    if (io().clause("when", !Own.Condition.is(1))) {
      walk(Own.Condition);
      walk("else", Own.Else);
    } else {
      Own = {Own.Buffer, 1, Own.Then, Own.Then};
    }
  }
  void walk(If &Own) {
    walk(Own.Condition);
    walk(Own.Then);
    if (io().clause("else", !Own.Else.empty()))
      walk(Own.Else);
  }
  void walk(For &Own) {
    auto Scope = io().scope();
    counter(Own.Counter, Own.Range);
    field("step", Own.Step, Expr(1));
    optional("resume", Own.Resume, [&](Expr &Next) { walk(Next); });
    flag("parallel", Own.IsParallel);
    flag("joins", Own.JoinsRows);
    optional("group", Own.Group, [&](Grouping &Group) {
      walk(Group.Copies);
      walk("x", Group.Lanes);
      io().token("slot");
      io().declare(Group.Slot);
    });
    if (io().clause("hint", Own.Hint != LoopHint::Final))
      io().choice(Own.Hint, {"final", "unroll", "vectorize", "unroll4"});
    list("notes", Own.Notes, [&](std::string &Note) { io().quoted(Note); });
    walk(Own.Body);
    if (Own.Group)
      optional("interior", Own.Group->Inside, [&](Interior &Inside) {
        walk(Inside.Range);
        walk(Inside.Body);
      });
  }
  void replicated(VarId &Counter, unsigned &Count, Block &Body) {
    auto Scope = io().scope();
    io().declare(Counter);
    walk("below", Count, Body);
  }
  void walk(Jam &Own) { replicated(Own.Counter, Own.Copies, Own.Body); }
  void walk(Vector &Own) {
    flag("scalar", Own.IsScalar);
    replicated(Own.Counter, Own.Lanes, Own.Body);
  }
  void walk(Attempt &Own) {
    walk(Own.Body);
    walk("else", Own.Otherwise);
  }
  void walk(Launch &Own) {
    auto Scope = io().scope();
    io().declare(Own.Worker);
    io().token("of");
    io().declare(Own.Workers);
    walk("when", Own.IsLarge, Own.Body);
  }
  void walk(Claim &Own) {
    auto Scope = io().scope();
    io().declare(Own.First);
    io().token("to");
    io().declare(Own.Last);
    walk("below", Own.Count, Own.Body);
  }
  void walk(Outline &Own) {
    io().name(Own.Name);
    if (io().clause("note", !Own.Note.empty()))
      io().quoted(Own.Note);
    walk(Own.Body);
  }
  void walk(Opaque &Own) { io().name(Own.Callee); }
  void walk(Kernel &Own) {
    auto Scope = io().scope();
    io().declare(Own.BlockNumber);
    walk("below", Own.Blocks);
    io().token("thread");
    io().declare(Own.Thread);
    walk("below", Own.Threads);
    if (io().clause("note", !Own.Note.empty()))
      io().quoted(Own.Note);
    walk(Own.Body);
  }
  void walk(Copy &Own) {
    walk(Own.To);
    optional("from", Own.From, [&](Address &Source) { walk(Source); });
    walk("count", Own.Count);
    field("of", Own.Unit, int64_t(1));
  }
  void walk(Commit &Own) { walk(Own.Body); }

  void walk(Contract::Axis &Own) { counter(Own.Counter, Own.Range); }
  void walk(Contract::Side &Own) {
    list("operands", Own.Operands);
    list("full", Own.InFullSteps);
    list("faces", Own.Faces);
    walk("tile", Own.Width);
    walk("block", Own.BlockTiles);
    walk("bytes", Own.PackedBytes);
  }
  void walk(Contract &Own) {
    auto Scope = io().scope();
    list("rows", Own.Rows.Axes);
    list("columns", Own.Columns.Axes);
    list("reduction", Own.Reduction);
    list("faces", Own.Faces);
    list("output", Own.OutputFaces);
    flag("parallel", Own.IsParallel);
    field("worker", Own.Worker, Expr(0));
    field("of", Own.Workers, Expr(1));
    io().open();
    walk("do", Own.Update);
    io().endLine();
    list("accumulators", Own.Accumulators);
    walk("lanes", Own.Lanes);
    walk("depth", Own.BlockDepth);
    field("joins", Own.JoinedSteps, 1U);
    field("full", Own.FullSteps, Expr(0));
    field("offset", Own.RowOffset, int64_t(0));
    io().endLine();
    walk("rows", Own.Rows);
    io().endLine();
    walk("columns", Own.Columns);
    io().endLine();
    io().close();
  }
};

} // namespace polly::loopir

#endif
