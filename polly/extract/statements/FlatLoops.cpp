// A loop may walk a whole array that others walk by rows. It must get the same
// rows, since dependences compare subscripts:
//
//   for k < ny*nx: u[k] = v[k]   =>   for y < ny, x < nx: u[y][x] = v[y][x]

#include "polly/extract/statements/Statements.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The outer loops of \p Domain, around \p Count values of one more counter.
static Set withRange(const Set &Domain, const PwAff &First,
                     const PwAff &Count) {
  Set Wider = take(isl_set_add_dims, Domain, isl_dim_set, 1);
  PwAff Counter = dimensionOn(Wider, dimensionCount(Domain));
  return Wider & atLeast(Counter, First) & atLeast(First + Count + -1, Counter);
}

static Set withoutLastLoop(const Set &Domain) {
  unsigned Last = dimensionCount(Domain) - 1;
  return take(isl_set_project_out,
              take(isl_set_drop_constraints_involving_dims, Domain, isl_dim_set,
                   Last, 1),
              isl_dim_set, Last, 1);
}

/// Nothing unless \p S has that loop to itself, and only addresses use the
/// counter.
std::optional<FlatLoop> StatementBuilder::flatLoopOf(const Segment &S) {
  unsigned Depth = S.Graph.Loops.size();
  auto IsPlain = [&](const Operation &Op) {
    return Op.K != Operation::Kind::Index && Op.K != Operation::Kind::Test &&
           Op.K != Operation::Kind::Repeat;
  };
  auto IsLinear = [&](const auto &Entry) {
    const auto &[A, Number] = Entry;
    if (Number == NoIndex)
      return A.Subscripts.size() < Depth;
    const Reference &R = Arrays.reference(Number);
    return !A.IsIndirect && !R.Address.RowLoad && !A.Where &&
           R.Domain.get() == S.Graph.Domain.get();
  };
  if (Depth == 0 || S.Ordered.empty() || !all_of(S.Graph.Operations, IsPlain) ||
      !all_of(zip(S.Graph.Accesses, S.References), IsLinear) ||
      any_of(Segments, [&](const Segment &Other) {
        return &Other != &S && !Other.Ordered.empty() &&
               is_contained(Other.Graph.Loops, S.Graph.Loops.back());
      }))
    return std::nullopt;
  if (S.Flat)
    return S.Flat;
  std::optional<LoopBound> Bound = Values.Loops.boundOf(S.Scope);
  const LoopCounter &Counter = Values.Loops.counterOf(S.Scope);
  if (!Bound || Bound->Limits.size() != 1)
    return std::nullopt;
  bool TestsLast = regularExiting(*S.Scope, X.LI) == S.Scope->getLoopLatch();
  return FlatLoop{Counter.Symbol, Counter.First,
                  Bound->Limits[0].substitute(Counter.Symbol, Counter.First) +
                      (1 + TestsLast)};
}

/// The longest row that divides the count, of a written array that \p S walks.
std::optional<Polynomial> StatementBuilder::rowLengthFor(const Segment &S,
                                                         const FlatLoop &Flat) {
  // Fewer are fields.
  constexpr int64_t ShortestRow = 16;
  Polynomial Count = Names.withProducts(Flat.Count);
  if (!Names.isInvariant(Count) || !Names.isInvariant(Flat.First) ||
      Count.degree() == 1)
    return std::nullopt;
  std::set<std::tuple<unsigned, int64_t, Polynomial>> Lengths;
  for (unsigned Number : S.References) {
    if (Number == NoIndex)
      continue;
    const Symbolic &Own = Arrays.reference(Number).Address;
    Polynomial Step = Own.Value.coefficientOf(Flat.Counter),
               Rest = Own.Value.substitute(Flat.Counter, 0);
    if (!Step.isConstant() || Names.depthOf(Rest) >= S.Graph.Loops.size())
      return std::nullopt;
    for (unsigned Other : seq(isEverWritten(Own.Base) ? Arrays.size() : 0)) {
      const Symbolic &Address = Arrays.reference(Other).Address;
      if (Address.Base != Own.Base || is_contained(S.References, Other))
        continue;
      for (const Monomial &Product : make_first_range(Address.Value.terms()))
        for (unsigned Symbol : Product)
          if (std::optional<Polynomial> Length =
                  Address.Value.coefficientOf(Symbol).divideExactly(Step);
              Length && Names.depthOf(Monomial{Symbol}) > 0 &&
              Names.isInvariant(*Length) && !Length->isZero()) {
            *Length = *Length * (Length->terms().begin()->second < 0 ? -1 : 1);
            if (!(*Length == Count) && Count.divideExactly(*Length) &&
                (!Length->isConstant() || Length->constant() >= ShortestRow))
              Lengths.emplace(Length->degree(), Length->content(), *Length);
          }
    }
  }
  return Lengths.empty()
             ? std::nullopt
             : std::optional(std::get<Polynomial>(*Lengths.rbegin()));
}

void StatementBuilder::splitIntoRows(Segment &S, FlatLoop &Flat,
                                     const Polynomial &Length,
                                     const Polynomial &Rows,
                                     const Polynomial &Columns) {
  unsigned Depth = S.Graph.Loops.size();
  auto MostOf = [&](const Polynomial &Count) {
    return std::min(Names.boundsOf(Count).Max,
                    static_cast<double>(ParameterLimit));
  };
  unsigned Row = Names.counter(Depth, {0, MostOf(Rows)}),
           Column = Names.counter(Depth + 1, {0, MostOf(Columns)});
  Set &Domain = S.Graph.Domain;
  Domain = withRange(withoutLastLoop(Domain), Names.toIsl(0, Depth),
                     Names.toIsl(Rows, Depth));
  Domain = withRange(Domain, Names.toIsl(0, Depth + 1),
                     Names.toIsl(Columns, Depth + 1));
  for (auto [A, Number] : zip(S.Graph.Accesses, S.References)) {
    for (PwAff &Subscript : A.Subscripts)
      Subscript = take(isl_pw_aff_add_dims, Subscript, isl_dim_in, 1);
    if (Number == NoIndex)
      continue;
    Reference &R = Arrays.reference(Number);
    R.Domain = Domain;
    R.Address.Value = R.Address.Value.substitute(
        Flat.Counter, Names.withProducts(Flat.First) +
                          Polynomial::term({Row}) * Length +
                          Polynomial::term({Column}));
  }
  X.Model.Loops[S.Graph.Loops.back()].MaxTripCount =
      static_cast<int64_t>(MostOf(Columns));
  S.Graph.Loops.insert(S.Graph.Loops.end() - 1, X.Model.Loops.size());
  X.Model.Loops.push_back({"row", static_cast<int64_t>(MostOf(Rows))});
  Flat = {Column, 0, Columns};
}

bool StatementBuilder::splitFlatLoops() {
  constexpr size_t DeepestNest = 6;
  for (Segment &S : Segments) {
    std::optional<FlatLoop> Flat =
        X.For == Reader::Optimizer ? flatLoopOf(S) : std::nullopt;
    while (Flat && S.Graph.Loops.size() < DeepestNest) {
      unsigned Depth = S.Graph.Loops.size();
      std::optional<Polynomial> Length = rowLengthFor(S, *Flat);
      std::optional<Polynomial> Rows =
          Length ? Names.withProducts(Flat->Count).divideExactly(*Length)
                 : std::nullopt;
      Rows = Rows ? Names.linearize(*Rows) : Rows;
      std::optional<Polynomial> Columns =
          Length ? Names.linearize(*Length) : Length;
      if (!Length || !Rows || !Columns)
        break;
      Set Whole = restrictParameters(withRange(withoutLastLoop(S.Graph.Domain),
                                               Names.toIsl(Flat->First, Depth),
                                               Names.toIsl(Flat->Count, Depth)),
                                     X.Model.Context);
      if (keep(isl_set_is_equal, Whole,
               restrictParameters(S.Graph.Domain, X.Model.Context)) !=
          isl_bool_true)
        break;
      if (!Flow.Guard.assumeWithin(*Columns, 1, std::nullopt, X.universe(0),
                                   Check::Kind::Size, nullptr))
        return false;
      splitIntoRows(S, *Flat, *Length, *Rows, *Columns);
    }
  }
  return !X.failed();
}

} // namespace polly
