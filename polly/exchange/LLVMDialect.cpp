#include "polly/exchange/LLVMDialect.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/JSCoP.h"
#include "polly/exchange/JsonText.h"
#include "polly/support/IslText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {

/// A model as LLVM's Polly would have it, but with our variables.
class Translation {
public:
  struct Touch {
    /// The base of an array, or a scalar.
    const Value *Object;
    unsigned Type;
    bool IsWrite;
    Map Elements;
  };
  struct Entry {
    /// From our counters to theirs.
    Map Counters;
    Set Domain;
    std::vector<Touch> Accesses;
  };

  explicit Translation(const BoundScop &Modelled)
      : S(Modelled.Model), IR(Modelled.IR) {
    unsigned Count = 0;
    for (const Parameter &P : S.Parameters)
      Names.Parameters.push_back(P.isSize() && P.K == Parameter::Kind::Integer
                                     ? "p_" + utostr(Count++)
                                     : "");
  }

  /// What makes the region more than a plain nest, or null.
  const char *translate() {
    if (!S.DeadStores.empty() || any_of(S.Arrays, [](const Array &A) {
          return A.K != Array::Kind::Memory;
        }))
      return "a scalar that crosses statements or leaves the nest, a table of "
             "rows, or a store that never runs";
    for (const Statement &Stmt : S.Statements) {
      if (any_of(Stmt.Accesses, [](const Access &A) {
            return A.IsUncertain || A.Source == NoIndex || A.Width != 1;
          }))
        return "an access that depends on data";
      Entry &Own = Entries.emplace_back();
      Own.Counters = countersFromZero(Stmt);
      Own.Domain = take(isl_set_apply, Stmt.Domain, Own.Counters);
      if (!addAccesses(Stmt, Own))
        return "a statement with a branch";
      for (auto [Number, Name] : enumerate(Names.Parameters))
        if (Name.empty() &&
            (involvesVariable(Own.Domain, Number) ||
             any_of(Own.Accesses, [Variable = Number](const Touch &T) {
               return involvesVariable(take(isl_map_wrap, T.Elements),
                                       Variable);
             })))
          return "a bound or a subscript that is computed from several sizes";
    }
    return nullptr;
  }

  const Scop &S;
  const Binding &IR;
  ScopNames Names;
  std::vector<Entry> Entries;

private:
  /// The first value of the counter \p D, for the values of those around it.
  PwAff startOf(const Statement &Stmt, unsigned D) const {
    Set Values;
    for (const Statement &Other : S.Statements) {
      if (commonDepth(Stmt, Other) <= D)
        continue;
      unsigned Inner = Other.Loops.size() - D - 1;
      Set Own = take(isl_set_drop_constraints_involving_dims, Other.Domain,
                     isl_dim_set, D + 1, Inner);
      Own = take(isl_set_project_out, Own, isl_dim_set, D + 1, Inner);
      Values = Values ? Values | Own : Own;
    }
    Map ByOuter = take(isl_map_move_dims, take(isl_map_from_range, Values),
                       isl_dim_in, 0, isl_dim_out, 0, D);
    PwAff Start = keep(isl_pw_multi_aff_get_at,
                       take(isl_map_lexmin_pw_multi_aff, ByOuter), 0);
    return extended(
        take(isl_pw_aff_add_dims, Start, isl_dim_in, Stmt.Loops.size() - D),
        Stmt.Domain);
  }

  Map countersFromZero(const Statement &Stmt) const {
    Map Counters = take(isl_map_from_domain, universeOf(Stmt.Domain));
    for (unsigned D = 0; D < Stmt.Loops.size(); ++D)
      Counters = take(isl_map_flat_range_product, Counters,
                      take(isl_map_from_pw_aff,
                           dimensionOn(Stmt.Domain, D) - startOf(Stmt, D)));
    return Counters;
  }

  /// An array of a fixed shape has one dimension.
  Map elementsOf(const Statement &Stmt, const Access &A) const {
    const std::vector<Expr> &Strides = S.Arrays[A.Array].Strides;
    bool IsFlat = all_of(Strides, [](const Expr &E) { return E.isConstant(); });
    std::vector<PwAff> Subscripts = A.Subscripts;
    if (IsFlat) {
      Subscripts = {constantOn(Stmt.Domain, 0)};
      for (auto [Subscript, Stride] : zip(A.Subscripts, Strides))
        Subscripts[0] = Subscripts[0] +
                        Subscript * (Stride.value() / Strides.back().value());
    }
    Map Elements = take(isl_map_from_domain, universeOf(Stmt.Domain));
    for (const PwAff &Subscript : Subscripts)
      Elements = take(isl_map_flat_range_product, Elements,
                      take(isl_map_from_pw_aff, Subscript));
    return Elements;
  }

  /// In the order of the instructions. A scalar is read where it is first used.
  bool addAccesses(const Statement &Stmt, Entry &Own) const {
    std::vector<std::pair<const Instruction *, const Operation *>> Order;
    for (const Operation &Op : Stmt.Operations) {
      if (Op.isAccess())
        Order.emplace_back(IR.Accesses[Stmt.Accesses[Op.Source].Source], &Op);
      else if (Op.K == Operation::Kind::Compute)
        Order.emplace_back(IR.Computations[Op.Source], &Op);
    }
    if (any_of(Order, [&](const auto &Step) {
          return Step.first->getParent() != Order[0].first->getParent();
        }))
      return false;
    sort(Order, [](const auto &A, const auto &B) {
      return A.first == B.first ? A.second < B.second
                                : A.first->comesBefore(B.first);
    });
    auto Add = [&](Touch Next) {
      Next.Elements = take(isl_map_apply_domain, Next.Elements, Own.Counters);
      Own.Accesses.push_back(std::move(Next));
    };
    for (const Operation *Op : make_second_range(Order)) {
      if (Op->isAccess()) {
        const Access &A = Stmt.Accesses[Op->Source];
        Add({IR.Inputs[S.Arrays[A.Array].Base], Op->Type, A.IsWrite,
             elementsOf(Stmt, A)});
      }
      for (unsigned Operand : Op->Operands) {
        const Operation &Input = Stmt.Operations[Operand];
        const Value *Scalar = Input.K == Operation::Kind::Input
                                  ? IR.Inputs[Input.Source]
                                  : nullptr;
        if (Scalar && !isa<Constant>(Scalar) &&
            !Scalar->getType()->isIntegerTy() &&
            none_of(Own.Accesses,
                    [&](const Touch &T) { return T.Object == Scalar; }))
          Add({Scalar, Input.Type, false,
               take(isl_map_from_domain, universeOf(Stmt.Domain))});
      }
    }
    return true;
  }
};

Reason notPlain(const char *What) {
  return {
      ReasonKind::BadInput,
      std::string("the region has no form in LLVM's dialect, since it has ") +
          What};
}

class FileReader {
public:
  FileReader(const Translation &T, Scop &S) : T(T), S(S) {}

  Result<Directions> run(const json::Object &File) {
    Result<Set> Context =
        parseParameters(S.Ctx, File.getString("context").value_or(""));
    if (!Context)
      return bad("context " + Context.reason().Message);
    // Whatever their names, the parameters are in the order of ours.
    Names = T.Names;
    int Place = 0, Count = keep(isl_set_dim, *Context, isl_dim_param);
    for (std::string &Name : Names.Parameters)
      if (!Name.empty() && Place < Count)
        Name = StringRef(
                   isl_set_get_dim_name(Context->get(), isl_dim_param, Place++))
                   .str();
    Context = Names.fromUser(*Context);
    if (!Context)
      return bad("context " + Context.reason().Message);
    const json::Array *List = File.getArray("statements");
    if (!List || List->size() != T.Entries.size())
      return bad("statements is no list of " + utostr(T.Entries.size()) +
                 ", as the region has");
    Directions Given;
    for (const auto &[Number, Item] : enumerate(*List)) {
      Result<Map> Time = readStatement(Item, T.Entries[Number]);
      if (!Time)
        return bad("statements[" + utostr(Number) + "]" +
                   Time.reason().Message);
      Given.Times.push_back(*Time);
    }
    // The file states the range of each type, and the guard allows no more.
    Set Allowed = universeOf(S.Context);
    for (const auto &[Number, P] : enumerate(S.Parameters))
      if (Set Any = take(isl_set_from_params, Allowed); P.isSize())
        Allowed = parametersOf(
            Any & atLeast(variableOn(Any, Number), constantOn(Any, P.Min)) &
            atLeast(constantOn(Any, P.Max), variableOn(Any, Number)));
    if (!narrowContext(S, take(isl_set_gist, *Context, Allowed)))
      return bad("context contradicts what the model assumes");
    return Given;
  }

private:
  static Reason bad(const std::string &Message) {
    return {ReasonKind::BadInput, Message};
  }

  Result<Map> readMap(const json::Value &Item, StringRef Key,
                      const Translation::Entry &Own) const {
    const json::Object *Fields = Item.getAsObject();
    Result<Map> Parsed =
        parseMap(S.Ctx, Fields ? Fields->getString(Key).value_or("") : "");
    if (Parsed && keep(isl_map_dim, *Parsed, isl_dim_in) !=
                      static_cast<int>(dimensionCount(Own.Domain)))
      Parsed = bad("has another number of counters than the statement");
    if (Parsed)
      Parsed = Names.fromUser(*Parsed);
    return Parsed ? Parsed
                  : bad("." + Key.str() + " " + Parsed.reason().Message);
  }

  Result<Map> readStatement(const json::Value &Item,
                            const Translation::Entry &Own) {
    Result<Map> Time = readMap(Item, "schedule", Own);
    if (!Time)
      return Time;
    Set Instances = restrictParameters(Own.Domain, S.Context);
    Result<Set> Domain =
        parseSet(S.Ctx, Item.getAsObject()->getString("domain").value_or(""));
    if (Domain)
      Domain = Names.fromUser(*Domain);
    if (!Domain || dimensionCount(*Domain) != dimensionCount(Instances) ||
        keep(isl_set_is_equal, restrictParameters(*Domain, S.Context),
             Instances) != isl_bool_true)
      return bad(".domain is not that of the region's statement in this place");
    const json::Array *List = Item.getAsObject()->getArray("accesses");
    if (!List || List->size() != Own.Accesses.size())
      return bad(".accesses is no list of " + utostr(Own.Accesses.size()) +
                 ", as the statement has");
    for (const auto &[Access, Ours] : zip(*List, Own.Accesses)) {
      Result<Map> Theirs = readMap(Access, "relation", Own);
      if (!Theirs)
        return bad(".accesses" + Theirs.reason().Message);
      StringRef Name = Access.getAsObject()
                           ->getString("relation")
                           .value_or("")
                           .rsplit("->")
                           .second.split('[')
                           .first.trim();
      bool IsSameArray =
          Objects.try_emplace(Name, Ours.Object).first->second == Ours.Object &&
          ArrayNames.try_emplace(Ours.Object, Name).first->second == Name;
      if (!IsSameArray ||
          keep(isl_map_dim, *Theirs, isl_dim_out) !=
              keep(isl_map_dim, Ours.Elements, isl_dim_out) ||
          keep(isl_map_is_equal,
               take(isl_map_intersect_domain, *Theirs, Instances),
               take(isl_map_intersect_domain, Ours.Elements, Instances)) !=
              isl_bool_true)
        return bad(".accesses differ from the source's, and this dialect "
                   "cannot change them");
    }
    return take(isl_map_apply_range, Own.Counters, *Time);
  }

  const Translation &T;
  Scop &S;
  ScopNames Names;
  std::map<StringRef, const Value *> Objects;
  std::map<const Value *, StringRef> ArrayNames;
};

} // namespace

Result<std::string> exportForLLVM(const BoundScop &Modelled,
                                  const std::string &Region) {
  Translation T(Modelled);
  if (const char *What = T.translate())
    return notPlain(What);
  std::vector<const Value *> Objects;
  json::Array Arrays, Statements;
  bool CanListArrays = true;
  std::vector<Map> Times = sourceTimes(T.S);
  for (auto [Number, Own] : enumerate(T.Entries)) {
    std::string Name = "Stmt" + utostr(Number);
    auto Text = [&](const Map &M) {
      return toString(named(T.Names.forUser(M), isl_dim_in, Name));
    };
    json::Array Accesses;
    for (const Translation::Touch &A : Own.Accesses) {
      std::string Array =
          "MemRef" + itostr(find(Objects, A.Object) - Objects.begin());
      if (!is_contained(Objects, A.Object)) {
        Objects.push_back(A.Object);
        // LLVM 22 crashes on the list if there is a scalar or a run-time size.
        CanListArrays &= keep(isl_map_dim, A.Elements, isl_dim_out) == 1;
        Arrays.push_back(json::Object{{"name", Array},
                                      {"sizes", json::Array{"*"}},
                                      {"type", T.S.Types[A.Type].Name}});
      }
      Accesses.push_back(json::Object{
          {"kind", A.IsWrite ? "write" : "read"},
          {"relation", Text(named(A.Elements, isl_dim_out, Array))}});
    }
    Statements.push_back(json::Object{
        {"name", Name},
        {"domain", toString(named(T.Names.forUser(Own.Domain), Name))},
        {"schedule",
         Text(take(isl_map_apply_domain, Times[Number], Own.Counters))},
        {"accesses", std::move(Accesses)}});
  }
  json::Object File{
      {"name", asUnicode(Region)},
      {"context", toString(T.Names.forUser(universeOf(T.S.Context)))},
      {"statements", std::move(Statements)}};
  if (CanListArrays)
    File["arrays"] = std::move(Arrays);
  return formatv("{0:2}\n", json::Value(std::move(File))).str();
}

Result<Directions> importFromLLVM(StringRef Contents, BoundScop &Modelled) {
  Result<json::Value> Document = parseJSON(Contents);
  if (!Document)
    return Document.reason();
  if (!Document->getAsObject() || Document->getAsObject()->get("version"))
    return Reason{ReasonKind::BadInput, "it is no file of LLVM's dialect"};
  Translation T(Modelled);
  if (const char *What = T.translate())
    return notPlain(What);
  Result<Directions> Given =
      FileReader(T, Modelled.Model).run(*Document->getAsObject());
  if (Given && failed(T.S.Ctx))
    return whyFailed(T.S.Ctx, "reading the file",
                     "-polly-dependences-computeout");
  return Given;
}

} // namespace polly
