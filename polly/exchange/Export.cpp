#include "polly/exchange/JSCoP.h"

#include "polly/exchange/Describe.h"
#include "polly/exchange/Files.h"
#include "polly/loopir/Listing.h"
#include "polly/lower/BuildLoops.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

template <typename Range, typename Function>
static void writeObjects(json::OStream &J, StringRef Key, const Range &Items,
                         Function Write) {
  J.attributeArray(Key, [&] {
    for (const auto &Item : Items)
      J.object([&] { Write(Item); });
  });
}

static void writeOperation(json::OStream &J, const ScopOperation &Op) {
  J.attribute("op", Op.Opcode);
  J.attribute("type", Op.Type);
  if (!Op.Operands.empty())
    J.attribute("operands", json::Array(Op.Operands));
  for (auto [Key, Place] :
       {std::pair("if", Op.Predicate), std::pair("access", Op.Access),
        std::pair("input", Op.Input)})
    if (Place)
      J.attribute(Key, *Place);
  if (!Op.Detail.empty())
    J.attribute(Op.Opcode == "call" ? "callee" : "predicate",
                asUnicode(Op.Detail));
  if (!Op.Flags.empty())
    J.attribute("flags", json::Array(Op.Flags));
  if (Op.Condition)
    J.attribute("condition", toString(Op.Condition));
  if (Op.Opcode == "index")
    writeObjects(J, "terms", Op.Terms, [&](const ScopOperation::Term &Term) {
      J.attribute("scale", Term.Scale);
      J.attribute("value", toString(Term.Value));
    });
  if (Op.Opcode == "getelementptr") {
    J.attribute("scales", json::Array(Op.Scales));
    J.attribute("offset", Op.Offset);
  }
}

static void writeStatement(json::OStream &J, const ScopStatement &Stmt) {
  J.attribute("name", Stmt.Name);
  J.attribute("domain", toString(Stmt.Domain));
  J.attribute("schedule", toString(Stmt.Schedule));
  J.attributeArray("loops", [&] {
    for (const ScopDimension &Dimension : Stmt.Dimensions)
      J.value(asUnicode(Dimension.Name));
  });
  writeObjects(J, "accesses", Stmt.Accesses, [&](const ScopAccess &A) {
    J.attribute("kind", A.IsWrite ? "write" : "read");
    J.attribute("relation", toString(A.Relation));
    if (A.IsUncertain)
      J.attribute("uncertain", true);
    if (A.IsIndirect)
      J.attribute("indirect", true);
  });
  writeObjects(J, "operations", Stmt.Operations,
               [&](const ScopOperation &Op) { writeOperation(J, Op); });
}

static void writeDeadStore(json::OStream &J, const ScopModel &M,
                           const ScopDeadStore &Dead) {
  J.attribute("name", Dead.Name);
  J.attribute("domain", "{ " + Dead.Name + "[] : false }");
  J.attribute("schedule", "{ " + Dead.Name + "[] -> [] : false }");
  for (StringRef Key : {"loops", "accesses", "operations"})
    J.attribute(Key, json::Array());
  J.attributeObject("never_runs", [&] {
    if (Dead.Assumption)
      J.attribute("assumption", *Dead.Assumption);
    J.attribute("because",
                Dead.Assumption
                    ? asUnicode(M.Assumptions[*Dead.Assumption].Meaning)
                    : "its conditions never hold");
  });
}

static void writeValues(json::OStream &J, const ScopModel &M) {
  writeObjects(J, "parameters", M.Parameters, [&](const ScopParameter &P) {
    J.attribute("name", P.Name);
    J.attribute("kind", nameOf(P.K));
    J.attribute("source_name", asUnicode(P.SourceName));
    if (!P.Definition.empty())
      J.attribute("definition", P.Definition);
    J.attribute("min", P.Min);
    J.attribute("max", P.Max);
  });
  writeObjects(J, "inputs", M.Inputs, [&](const ScopInput &Input) {
    J.attribute("type", Input.Type);
    if (Input.Constant)
      J.attribute("bits", "0x" + utohexstr(*Input.Constant));
    else
      J.attribute("source_name", asUnicode(Input.Name));
  });
  writeObjects(J, "arrays", M.Arrays, [&](const ScopArray &A) {
    J.attribute("name", A.Name);
    J.attribute("sizes", json::Array(A.Sizes));
    J.attribute("type", A.ElementType);
    J.attribute("kind", nameOf(A.K));
    J.attribute("source_name", asUnicode(A.SourceName));
    J.attribute("strides", json::Array(A.Strides));
    if (A.K == ScopArray::Kind::Rows)
      J.attribute("table_offset", A.TableOffset);
  });
}

static std::string sourceLoops(Scop S, const ScopNames &Names) {
  for (auto [P, Name] : zip(S.Parameters, Names.Parameters))
    P.Name = Name;
  Plan AsWritten;
  AsWritten.VariableCount = S.Parameters.size();
  AsWritten.Root = sourceOrder(S, AsWritten.VariableCount);
  Result<loopir::Program> Lowered =
      buildLoops(S, AsWritten, layOutTemporaries(S, AsWritten));
  return Lowered ? listProgram(*Lowered)
                 : "// " + Lowered.reason().Message + "\n";
}

std::string exportJSCoP(const ScopModel &M, const Scop &S,
                        const ScopNames &Names) {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", JSCoPVersion);
    J.attribute("function", asUnicode(M.Function));
    J.attribute("name", asUnicode(M.Name));
    if (!M.Location.empty())
      J.attribute("location", asUnicode(M.Location));
    J.attribute("context", toString(M.Context));
    writeValues(J, M);
    J.attributeArray("statements", [&] {
      for (const ScopStatement &Stmt : M.Statements)
        J.object([&] { writeStatement(J, Stmt); });
      for (const ScopDeadStore &Dead : M.DeadStores)
        J.object([&] { writeDeadStore(J, M, Dead); });
    });
    writeObjects(J, "assumptions", M.Assumptions, [&](const ScopAssumption &A) {
      J.attribute("kind", A.Kind);
      J.attribute("meaning", asUnicode(A.Meaning));
      if (A.Holds)
        J.attribute("holds", toString(A.Holds));
    });
    writeObjects(J, "dependences", describeDependences(S, Names),
                 [&](const ScopDependence &D) {
                   J.attribute("kind", nameOf(D.K));
                   J.attribute("array", M.Arrays[D.Array].Name);
                   J.attribute("reduction", D.IsReduction);
                   J.attribute("relation", toString(D.Pairs));
                 });
    J.attribute("schedule_tree", toString(M.ScheduleTree));
    J.attribute("ast", asUnicode(sourceLoops(S, Names)));
  });
  return Text + "\n";
}

std::string jscopFileName(const std::string &Function,
                          const std::string &Region) {
  return asFileName(Function + "___" + Region) + ".jscop";
}

} // namespace polly
