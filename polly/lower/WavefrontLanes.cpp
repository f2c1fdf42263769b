#include "polly/lower/WavefrontLanes.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/Instances.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

namespace polly {
namespace {

/// Has no effect, and the operations \p Wave's bounds, its cases' tests, and
/// whether it runs.
Statement questionsAbout(const Wavefront &Wave) {
  const Statement &First = Wave.Cases.front();
  Statement Own{First.Loops, First.Domain, {}, {}};
  for (const PwAff &Bound :
       {Wave.FirstRow, Wave.LastRow, Wave.FirstColumn, Wave.LastColumn}) {
    Operation &Op = Own.Operations.emplace_back();
    Op.K = Operation::Kind::Index;
    Op.Terms = {{1, Bound}};
  }
  Set Whole = emptyOf(First.Domain);
  for (const Statement &Case : Wave.Cases)
    Whole = Whole | Case.Domain;
  Whole = take(isl_set_from_basic_set,
               take(isl_set_simple_hull, take(isl_set_remove_divs, Whole)));
  auto Ask = [&](Set Condition) {
    Operation &Op = Own.Operations.emplace_back();
    Op.K = Operation::Kind::Test;
    Op.Condition = std::move(Condition);
  };
  for (const Statement &Case : Wave.Cases)
    Ask(take(isl_set_gist, Case.Domain, Whole));
  Ask(Wave.Whenever);
  return Own;
}

class WavefrontWidener {
public:
  WavefrontWidener(BlockBuilder &B, const Wavefront &Wave, VarId Strip)
      : B(B), Wave(Wave), Strip(exprOf(Strip)), Row(B.P.addVariable("row")),
        Column(B.P.addVariable("column")) {
    for (const auto &[Place, Link] :
         concat<const std::pair<const unsigned, Wavefront::Link>>(
             Wave.Sources, Wave.Overwrites))
      Depth = std::max(Depth, Link.Steps);
  }

  bool lowerCases(Set Pinned, const Set &Known, const Layouts &Temporaries) {
    unsigned D = dimensionCount(Pinned) - 2;
    Pinned =
        Pinned &
        equal(dimensionOn(Pinned, D), variableOn(Pinned, numberOf(Row))) &
        equal(dimensionOn(Pinned, D + 1), variableOn(Pinned, numberOf(Column)));
    std::vector<Statement> All = Wave.Cases;
    All.push_back(questionsAbout(Wave));
    for (const Statement &Stmt : All) {
      std::optional<LoweredInstance> Own =
          lowerInstance(Stmt, Pinned, Known, Temporaries, B.P);
      if (!Own)
        return false;
      Cases.push_back(std::move(*Own));
    }
    for (const Instr &I : Cases.back().Body.Code)
      Answers.push_back(std::get<Index>(I.Op).Value);
    Cases.pop_back();
    return true;
  }

  void run(const For &Steps) {
    Expr LastRow = Strip + (Wave.Lanes - 1);
    ExprRange Middle{
        B.let("begin", Answers[2] + LastRow * Wavefront::Skew + Depth),
        B.let("end", Answers[3] + Strip * Wavefront::Skew)};
    Expr IsWide =
        B.let("is_wide", Answers.back() && atLeast(Strip, Answers[0]) &&
                             atLeast(Answers[1], LastRow) &&
                             atLeast(Middle.Max, Middle.Min));
    // One copy of the scalar loop serves both ends.
    B.repeat("side", 2, [&](const Expr &Side) {
      Expr IsBefore = equal(Side, 0);
      For Border = Steps;
      Border.Range = {
          select(IsBefore, Steps.Range.Min,
                 select(IsWide, Middle.Max, Steps.Range.Max) + 1),
          select(IsBefore && IsWide, Middle.Min - 1, Steps.Range.Max)};
      B.add(std::move(Border));
      for (FirstCase = 0; FirstCase < Cases.size(); ++FirstCase) {
        Expr IsCase = Answers[4 + FirstCase]
                          .substitute(numberOf(Row), Strip)
                          .substitute(numberOf(Column), Answers[2]);
        B.when(IsBefore && IsWide && (Cases.size() == 1 ? 1 : IsCase),
               [&] { addMiddle(Middle); });
      }
    });
  }

private:
  const Statement &first() const { return Wave.Cases.front(); }
  const Instr &instrAt(unsigned Operation, size_t Case = 0) const {
    return Cases[Case].Body[Cases[Case].Values[Operation]];
  }
  Type vectorOf(unsigned Operation) const {
    return {instrAt(Operation).T.Element, Wave.Lanes};
  }

  /// The vector that \p Operation had \p Age steps ago, or one lane of it.
  MemoryAccess inRegisters(unsigned Operation, int64_t Age,
                           const std::optional<Expr> &Lane = {}) const {
    int64_t Bytes = B.P.bytesOf(instrAt(Operation).T.Element);
    return {{Registers.at(Operation)[Age], {Lane.value_or(0) * Bytes}},
            Lane ? 0 : Bytes};
  }

  template <typename Node>
  Node at(Node Own, const Expr &Lane, const Expr &Step) const {
    substitute(Own, Row, Strip + Lane);
    substitute(Own, Column, Step - (Strip + Lane) * Wavefront::Skew);
    return Own;
  }

  /// Appends what \p Fill makes of the access \p Operation in the case of one
  /// lane's row.
  void inLane(unsigned Operation, int64_t Lane, const Expr &Step,
              function_ref<void(Instance &, Instr)> Fill) {
    size_t Case = FirstCase;
    for (int64_t Above = 0; Above < Lane; ++Above)
      Case = Wave.NextCases[Case];
    Instance Own{"Lane", {}, {}, Cases[Case].Body.Line};
    Instr I = at(instrAt(Operation, Case), Lane, Step);
    Fill(Own, {I.T, I.Op});
    B.add(std::move(Own));
  }

  /// Fills the first \p Count lanes of a vector from the memory of \p
  /// Operation.
  void loadLanes(unsigned Operation, int64_t Age, int64_t Count,
                 const Expr &Step) {
    for (int64_t Lane : seq(Count)) {
      inLane(Operation, Lane, Step - Age, [&](Instance &Own, const Instr &I) {
        ValueId Value = Own.add({I.T, Load{*accessOf(I)}});
        Own.add({I.T, Store{inRegisters(Operation, Age, Lane)}, {Value}});
      });
    }
  }

  void storeLanes(unsigned Operation, int64_t Age, int64_t First,
                  const Expr &Step) {
    for (int64_t Lane : seq<int64_t>(First, Wave.Lanes)) {
      inLane(Operation, Lane, Step - Age, [&](Instance &Own, Instr I) {
        ValueId Whole =
            Own.add({vectorOf(Operation), Load{inRegisters(Operation, Age)}});
        I.Operands = {
            Own.add({I.T, Extract{static_cast<unsigned>(Lane)}, {Whole}})};
        Own.add(std::move(I));
      });
    }
  }

  void copy(unsigned From, int64_t FromAge, unsigned To, int64_t ToAge,
            int64_t Shift = 0) {
    Instance Own{"Shift", {}};
    ValueId Value = Own.add({vectorOf(From), Load{inRegisters(From, FromAge)}});
    Shuffle Down;
    for (int64_t Lane : seq<int64_t>(Wave.Lanes))
      Down.Lanes.push_back(std::max<int64_t>(Lane - Shift, 0));
    if (Shift > 0)
      Value = Own.add({vectorOf(From), Down, {Value, Value}});
    Own.add({vectorOf(To), Store{inRegisters(To, ToAge)}, {Value}});
    B.add(std::move(Own));
  }

  void allocateRegisters() {
    Loads.clear();
    Stores.clear();
    Registers.clear();
    auto IsWritten = [&](unsigned Array) {
      return any_of(Wave.Cases, [&](const Statement &Case) {
        return any_of(Case.Accesses, [&](const Access &A) {
          return A.IsWrite && A.Array == Array;
        });
      });
    };
    for (auto [Place, Op] : enumerate(first().Operations)) {
      if (!Op.isAccess() || !IsWritten(first().Accesses[Op.Source].Array))
        continue;
      bool IsStore = Op.K == Operation::Kind::Store;
      (IsStore ? Stores : Loads).push_back(Place);
      for (int64_t Age = 0; Age <= (IsStore ? Depth : 0); ++Age)
        B.add(Allocate{Registers[Place].emplace_back(B.P.addBytes("lanes")),
                       Wave.Lanes * B.P.bytesOf(TypeId(Op.Type)),
                       Allocate::Space::Stack});
    }
  }

  void addStep(const Expr &Step) {
    for (unsigned Load : Loads) {
      int64_t FromMemory = Wave.Lanes;
      if (auto Found = Wave.Sources.find(Load); Found != Wave.Sources.end()) {
        auto [Store, Rows, Steps] = Found->second;
        copy(Store, Steps, Load, 0, FromMemory = Rows);
      }
      loadLanes(Load, 0, FromMemory, Step);
    }
    B.vector(Wave.Lanes, [&](const Expr &Lane) {
      Instance Own = at(Cases.front().Body, Lane, Step);
      for (unsigned Operation : make_first_range(Registers)) {
        Instr &I = Own.Code[numberOf(Cases.front().Values[Operation])];
        *accessOf(I) = inRegisters(Operation, 0, Lane);
        I.Predicate.reset();
      }
      B.add(std::move(Own));
    });
    for (unsigned Store : Stores) {
      auto Found = Wave.Overwrites.find(Store);
      storeLanes(
          Store, 0,
          Found == Wave.Overwrites.end() ? 0 : Wave.Lanes - Found->second.Rows,
          Step);
      for (int64_t Age = Depth; Age > 0; --Age)
        copy(Store, Age - 1, Store, Age);
    }
  }

  void addMiddle(const ExprRange &Middle) {
    allocateRegisters();
    for (int64_t Age = 1; Age <= Depth; ++Age)
      for (unsigned Store : Stores)
        loadLanes(Store, Age, Wave.Lanes, Middle.Min);
    B.loop("wavefront", Middle, 1, [&](const Expr &Step) { addStep(Step); });
    for (int64_t Age = Depth; Age > 0 && !Wave.Overwrites.empty(); --Age)
      for (unsigned Store : Stores)
        storeLanes(Store, Age, 0, Middle.Max + 1);
  }

  BlockBuilder &B;
  const Wavefront &Wave;
  Expr Strip;
  VarId Row, Column;
  /// The steps that a vector is kept for.
  int64_t Depth = 0;
  std::vector<LoweredInstance> Cases;
  /// That of the first lane.
  size_t FirstCase = 0;
  /// See questionsAbout.
  std::vector<Expr> Answers;
  /// The operations on written arrays, and their vectors by age.
  SmallVector<unsigned> Loads, Stores;
  std::map<unsigned, SmallVector<BufferId, 4>> Registers;
};

} // namespace

Block widenWavefront(const Wavefront &Wave, const For &Steps, VarId Strip,
                     const Set &Pinned, const Set &Known,
                     const Layouts &Temporaries, Program &P) {
  Block Out;
  BlockBuilder B(P, Out);
  if (WavefrontWidener Own(B, Wave, Strip);
      Own.lowerCases(Pinned, Known, Temporaries))
    Own.run(Steps);
  return Out;
}

} // namespace polly
