#include "polly/normalize/Forward.h"

#include "polly/analysis/Dependences.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

using Kind = Operation::Kind;

class Forwarder {
public:
  Forwarder(Scop &S, unsigned Array) : S(S), Array(Array) {}

  /// Changes the model only if it returns true.
  bool run() {
    if (!findUses())
      return false;
    std::vector<Statement> Values;
    for (auto [Reader, Place] : Reads) {
      std::optional<Statement> Own = valueFor(Reader, Place);
      if (!Own)
        return false;
      Values.push_back(std::move(*Own));
    }
    for (auto [Read, Value] : reverse(zip(Reads, Values)))
      replace(S.Statements[Read.first], Read.second, Value);
    for (unsigned Reader : std::set(make_first_range(Reads).begin(),
                                    make_first_range(Reads).end()))
      S.Statements[Reader] = specialize(S.Statements[Reader],
                                        S.Statements[Reader].Domain, S.Context);
    for (unsigned Writer : reverse(Writers))
      S.Statements.erase(S.Statements.begin() + Writer);
    return true;
  }

private:
  static bool isCopy(const Statement &Stmt) {
    return Stmt.Operations.size() == 2 && Stmt.Operations[0].K == Kind::Load &&
           Stmt.Operations[0].Predicate == NoIndex;
  }

  /// Whether it may as well run later, in other loops.
  bool isMovable(const Statement &Stmt) const {
    return !Stmt.setsErrno() && !Stmt.isCompound() && Stmt.Gate == NoIndex &&
           Stmt.Operations.back().Predicate == NoIndex &&
           count_if(Stmt.Accesses, std::mem_fn(&Access::IsWrite)) == 1 &&
           Stmt.Operations.back().K == Kind::Store &&
           all_of(Stmt.Accesses, [&](const Access &A) {
             return !A.IsIndirect && !A.Where &&
                    S.Arrays[A.Array].Loops.size() <= Depth &&
                    (A.IsWrite || A.Array != Array);
           });
  }

  /// Whether all writers precede all readers, in the same outer loops.
  bool findUses() {
    constexpr size_t MostUses = 16;
    for (auto [Number, Stmt] : enumerate(S.Statements)) {
      for (auto [Place, Op] : enumerate(Stmt.Operations)) {
        if (!Op.isAccess() || Stmt.Accesses[Op.Source].Array != Array)
          continue;
        if (Op.K == Kind::Store)
          Writers.push_back(Number);
        else if (Op.Predicate == NoIndex && !Stmt.isCompound())
          Reads.emplace_back(Number, Place);
        else
          return false;
      }
    }
    if (Writers.empty() || Reads.empty() ||
        Writers.size() + Reads.size() > MostUses ||
        Writers.back() >= Reads.front().first)
      return false;
    const Statement &First = S.Statements[Writers.front()];
    Depth = commonDepth(First, S.Statements[Reads.front().first]);
    bool IsPrivate = S.Arrays[Array].IsPrivate,
         IsUsedOnce = Writers.size() + Reads.size() == 2;
    return all_of(Writers, [&](unsigned Writer) {
      const Statement &Own = S.Statements[Writer];
      bool IsAlike = isCopy(Own) &&
                     Own.Accesses[0].Array == First.Accesses[0].Array &&
                     Own.Accesses[0].Width == First.Accesses[0].Width;
      return isMovable(Own) && (IsAlike || (IsPrivate && IsUsedOnce)) &&
             all_of(Reads, [&](auto Read) {
               const Statement &Reader = S.Statements[Read.first];
               // A private copy that more loops read is there for its layout.
               return commonDepth(Own, Reader) == Depth &&
                      !(IsPrivate && Reader.Loops.size() > Own.Loops.size());
             });
    });
  }

  Map elementsOf(const Statement &Stmt, const Access &A) const {
    return accessRelation(S, A, restrictParameters(Stmt.Domain, S.Context));
  }

  /// From the instances of \p Elements to those of \p Stmt that write them, in
  /// the same iteration of the outer loops.
  Map writersOf(const Map &Elements, const Statement &Stmt,
                const Access &Write) const {
    return withinIteration(take(isl_map_apply_range, Elements,
                                take(isl_map_reverse, elementsOf(Stmt, Write))),
                           Depth);
  }

  /// Whether what \p Writer loads is still there when \p Reader needs it.
  bool staysUnchanged(unsigned Writer, const Map &Sources, unsigned Reader,
                      unsigned Place) const {
    const Statement &Early = S.Statements[Writer], &Late = S.Statements[Reader];
    for (auto [Number, Other] : enumerate(S.Statements)) {
      if ((Number < Writer || Number > Reader) &&
          commonDepth(Other, Early) <= Depth &&
          commonDepth(Other, Late) <= Depth)
        continue;
      for (auto [At, Store] : enumerate(Other.Operations)) {
        for (const Access &Load : Store.K == Kind::Store
                                      ? ArrayRef(Early.Accesses)
                                      : ArrayRef<Access>()) {
          if (Load.IsWrite || Load.Array != Other.Accesses[Store.Source].Array)
            continue;
          Map Pairs = writersOf(
              take(isl_map_apply_range, Sources, elementsOf(Early, Load)),
              Other, Other.Accesses[Store.Source]);
          if (Number == Reader)
            Pairs = Pairs & take(At < Place ? isl_map_lex_ge : isl_map_lex_gt,
                                 keep(isl_set_get_space, Late.Domain));
          if (!provenEmpty(Pairs))
            return false;
        }
      }
    }
    return true;
  }

  /// The writers as one statement in the loops of \p Reader.
  std::optional<Statement> valueFor(unsigned Reader, unsigned Place) const {
    const Statement &Late = S.Statements[Reader];
    Map Wanted = elementsOf(Late, Late.Accesses[Late.Operations[Place].Source]);
    Set Domain = take(isl_map_domain, Wanted), Covered = emptyOf(Domain);
    std::optional<Statement> Value;
    for (unsigned Writer : Writers) {
      Statement Own = S.Statements[Writer];
      Map Sources =
          writersOf(Wanted, Own, Own.Accesses[Own.Operations.back().Source]);
      Set Here = take(isl_map_domain, Sources);
      if (provenEmpty(Here))
        continue;
      if (keep(isCopy(Own) ? isl_map_is_single_valued : isl_map_is_bijective,
               Sources) != isl_bool_true ||
          !provenEmpty(Here & Covered) ||
          !staysUnchanged(Writer, Sources, Reader, Place))
        return std::nullopt;
      Covered = Covered | Here;
      changeCounters(Own, take(isl_pw_multi_aff_from_map, Sources));
      if (!Value) {
        Value = std::move(Own);
        continue;
      }
      Access &All = Value->Accesses[0];
      All.Alignment = std::min(All.Alignment, Own.Accesses[0].Alignment);
      for (auto [Subscript, More] :
           zip(All.Subscripts, Own.Accesses[0].Subscripts))
        Subscript = take(isl_pw_aff_union_add, Subscript, More);
    }
    if (!Value || !provenSubset(Domain, Covered))
      return std::nullopt;
    for (Access &A : Value->Accesses)
      for (PwAff &Subscript :
           A.IsWrite ? MutableArrayRef<PwAff>() : MutableArrayRef(A.Subscripts))
        Subscript = extended(Subscript, Domain);
    for (Operation &Op : Value->Operations)
      for (Operation::Term &Term : Op.Terms)
        Term.Value = extended(Term.Value, Domain);
    return Value;
  }

  /// Puts what \p Value stores in place of the load at \p Place.
  static void replace(Statement &Reader, unsigned Place,
                      const Statement &Value) {
    ArrayRef<Operation> Added = ArrayRef(Value.Operations).drop_back();
    auto Rename = [](Operation &Op, function_ref<unsigned(unsigned)> Moved) {
      for (unsigned &Operand : Op.Operands)
        Operand = Moved(Operand);
      Op.Predicate = Op.Predicate == NoIndex ? NoIndex : Moved(Op.Predicate);
    };
    auto Moved = [&](unsigned Old) -> unsigned {
      return Old < Place    ? Old
             : Old == Place ? Place + Value.Operations.back().Operands[0]
                            : Old + Added.size() - 1;
    };
    for (Operation &Op : Reader.Operations)
      Rename(Op, Moved);
    Reader.Gate = Reader.Gate == NoIndex ? NoIndex : Moved(Reader.Gate);
    Reader.Operations.erase(Reader.Operations.begin() + Place);
    for (auto [Number, Old] : enumerate(Added)) {
      Operation &Op = *Reader.Operations.insert(
          Reader.Operations.begin() + Place + Number, Old);
      Rename(Op, [&](unsigned Own) { return Own + Place; });
      if (!Op.isAccess())
        continue;
      Reader.Accesses.push_back(Value.Accesses[Op.Source]);
      Op.Source = Reader.Accesses.size() - 1;
    }
  }

  Scop &S;
  unsigned Array, Depth = 0;
  std::vector<unsigned> Writers;
  /// Statements, and the places of their loads.
  std::vector<std::pair<unsigned, unsigned>> Reads;
};

} // namespace

static bool forwardEach(Scop &S, bool (*IsWanted)(const Array &)) {
  assert(S.Hazards.empty() && "a load that checks itself cannot move");
  return count_if(seq<unsigned>(S.Arrays.size()), [&](unsigned Number) {
           return IsWanted(S.Arrays[Number]) && Forwarder(S, Number).run();
         }) > 0;
}

bool forwardArrays(Scop &S) {
  return forwardEach(S, [](const Array &A) { return A.IsPrivate; });
}

bool sinkLoads(Scop &S) {
  return forwardEach(S, [](const Array &A) {
    return A.K == Array::Kind::Temporary && !A.IsPrivate;
  });
}

} // namespace polly
