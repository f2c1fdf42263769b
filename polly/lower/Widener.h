//===- Widener.h - One instance in lanes ------------------------*- C++ -*-===//

#ifndef POLLY_LOWER_WIDENER_H
#define POLLY_LOWER_WIDENER_H

#include "polly/loopir/Repeats.h"
#include "polly/lower/LaneAnalysis.h"
#include <map>

namespace polly {

/// The instructions that it takes have operands of the old code.
class Widener {
public:
  Widener(loopir::Program &P, const loopir::Vector &Loop, loopir::Instance &Own,
          bool HasGathers)
      : P(P), Counter(Loop.Counter), Lanes(Loop.Lanes), IsScalar(Loop.IsScalar),
        HasGathers(HasGathers), Own(Own), Facts(P, Loop, Own),
        Code(std::exchange(Own.Code, {})), Forms(Code.size()) {}

  void run();

private:
  using Values = llvm::SmallVector<loopir::ValueId, 8>;

  /// The new code for one value of the old.
  struct Form {
    /// A vector, or a scalar that serves all lanes.
    std::optional<loopir::ValueId> Whole;
    /// A scalar for each lane, if there are any.
    Values Lanes = {};
  };

  std::optional<Expr> slopeOf(const Expr &E) const;

  bool isVector(loopir::ValueId New) const { return Own[New].T.Lanes > 1; }
  bool varies(std::optional<loopir::ValueId> Old) const;
  loopir::ValueId wholeOf(loopir::ValueId Old) const;
  loopir::ValueId asOld(loopir::ValueId New);
  loopir::ValueId asVector(loopir::ValueId New);
  loopir::ValueId laneOf(loopir::ValueId Old, unsigned Lane);
  loopir::ValueId both(loopir::ValueId First, loopir::ValueId Second);

  loopir::ValueId add(loopir::Instr I, unsigned Lane);
  std::vector<Expr> ranksInLanes(llvm::ArrayRef<Expr> Rank) const;
  std::vector<Expr> highestOf(llvm::ArrayRef<Expr> Rank) const;
  loopir::ValueId addWhole(loopir::Instr I, size_t Widened = 0);
  loopir::ValueId addWide(loopir::Instr I);
  loopir::ValueId addLane(loopir::Instr I, unsigned Lane);
  Form addEachLane(const loopir::Instr &I);
  Form widenIndex(const Expr &Value, loopir::TypeId Element);
  bool holdsInIdleLanes(loopir::ValueId Old) const;
  std::optional<Expr> strideOf(const loopir::Instr &I) const;
  Form widenAccess(loopir::Instr I);
  Form widen(const loopir::Instr &I);
  Form widenAt(unsigned Place);
  void widenRange(unsigned Place, unsigned End);
  void addInLane(llvm::ArrayRef<unsigned> Places, unsigned Lane);

  // WidenRepeats.cpp
  Values piecesOf(loopir::ValueId Old, unsigned User);
  /// Adds a Carried or an After for each of \p Pieces.
  template <typename Kind> Form addFor(const Values &Pieces) {
    Values Made;
    for (loopir::ValueId Piece : Pieces)
      Made.push_back(Own.add({Own[Piece].T, Kind(), {Piece}}));
    return Made.size() == 1 ? Form{Made[0]} : Form{std::nullopt, Made};
  }
  void openLoop(const loopir::RepeatParts &Loop,
                std::optional<loopir::ValueId> Entry,
                loopir::Repeat::Length Trips);
  void closeLoop(const loopir::RepeatParts &Loop, loopir::ValueId GoesOn,
                 llvm::ArrayRef<loopir::ValueId> More = {});
  void addUniformLoop(const loopir::RepeatParts &Loop);
  void defineResults(const loopir::RepeatParts &Loop,
                     llvm::ArrayRef<Values> Results);
  void addMaskedLoop(const loopir::RepeatParts &Loop,
                     loopir::Repeat::Length Trips);
  loopir::ValueId inAllLanes(loopir::ValueId Old);
  loopir::ValueId constant(bool Truth, loopir::Type T);
  void addCommonTrips(const loopir::RepeatParts &Loop);
  void addDivergentLoop(const loopir::RepeatParts &Loop);

  // WidenFields.cpp
  /// Places in the code, by address.
  using Fields = llvm::SmallVector<unsigned, MostFields>;
  std::optional<int64_t> distance(const loopir::Instr &First,
                                  const loopir::Instr &Second) const;
  Fields fieldsFrom(unsigned Place) const;
  loopir::Instr fieldsInLanes(const Fields &All, unsigned Lane, unsigned Count);
  loopir::ValueId pick(Values &Parts, unsigned Count,
                       llvm::function_ref<size_t(unsigned)> LaneAt);
  bool widenFields(unsigned Place);

  // WidenRecords.cpp
  int64_t stepOf(const loopir::Instr &I) const;
  std::optional<int64_t> gapBetween(const loopir::Instr &First,
                                    const loopir::Instr &Second) const;
  bool mayMeet(const loopir::Instr &Store, const loopir::Instr &Other) const;
  Fields recordOf(unsigned Place) const;
  Form loadField(const Fields &Record, unsigned Place);

  // WidenTail.cpp
  bool isIntegerSum() const;
  bool updatesCells() const;
  void addSum();
  std::optional<llvm::BitVector> findTests() const;
  loopir::ValueId anyLaneActs(const llvm::BitVector &Tests);
  bool keepsRecord(const llvm::BitVector &Tests) const;
  void addTail();

  loopir::Program &P;
  loopir::VarId Counter;
  unsigned Lanes;
  bool IsScalar, HasGathers, IsInTail = false;
  loopir::Instance &Own;
  const LaneAnalysis Facts;
  std::vector<loopir::Instr> Code;
  /// By old value.
  std::vector<Form> Forms;
  std::map<loopir::ValueId, loopir::ValueId> Broadcasts;
  /// By the places that are still to come.
  std::map<unsigned, Fields> FieldsOf;
  /// In a masked loop: the lanes that are still running.
  std::optional<loopir::ValueId> Active;
};

} // namespace polly

#endif
