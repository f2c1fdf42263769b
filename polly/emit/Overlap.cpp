#include "polly/emit/Overlap.h"
#include "polly/runtime/Scratch.h"

using namespace llvm;

namespace polly {
namespace {

/// Lists all byte ranges, sorts them by their starts, and sweeps them once.
class OverlapCheck {
public:
  explicit OverlapCheck(Emitter &E)
      : E(E), B(E.B), Int64(B.getInt64Ty()), Range(ArrayType::get(Int64, 2)) {}

  Value *run(ArrayRef<Span> Spans) {
    Expr Total;
    for (const Span &S : Spans)
      Total = Total + (S.Array == NoIndex ? 1 : S.Rows.count());
    Count = E.integer(Total);
    ScratchSpace Space =
        acquireScratch(B, E.Opts, E.S.Allowed.Scratch,
                       B.CreateMul(Count, B.integer(RangeBytes)));
    List = Space.Start;
    return B.valueIf(
        B.CreateIsNotNull(List),
        [&] {
          collect(Spans);
          sort();
          Value *AreApart = sweep();
          releaseScratch(B, E.Opts, Space);
          return AreApart;
        },
        B.getFalse());
  }

private:
  static constexpr int64_t RangeBytes = 16;

  Value *get(Value *Index) {
    return B.CreateAlignedLoad(Range, B.CreateGEP(Range, List, Index),
                               Align(8));
  }
  void put(Value *Index, Value *Entry) {
    B.CreateAlignedStore(Entry, B.CreateGEP(Range, List, Index), Align(8));
  }
  Value *startOf(Value *Entry) { return B.CreateExtractValue(Entry, 0); }

  Value *variable(Value *Initial) {
    Value *Cell = B.local(Initial->getType());
    B.CreateStore(Initial, Cell);
    return Cell;
  }

  /// An entry is a start, and a length that is negated if the range is written.
  void collect(ArrayRef<Span> Spans) {
    Value *Next = B.integer(0);
    for (const Span &S : Spans) {
      Value *Length =
          E.integer(maximum(S.Bytes.count(), 0) * (S.IsWritten ? -1 : 1));
      auto Add = [&](Value *Index, Value *Base) {
        Value *Entry = B.CreateInsertValue(PoisonValue::get(Range), Length, 1);
        put(Index, B.CreateInsertValue(
                       Entry, B.CreateAdd(Base, E.integer(S.Bytes.Min)), 0));
      };
      if (S.Array == NoIndex) {
        Add(Next, B.integer(0));
        Next = B.CreateAdd(Next, B.integer(1));
        continue;
      }
      const Array &Table = E.S.Arrays[S.Array];
      Value *Rows = E.integer(S.Rows.count());
      Value *First = B.CreatePtrAdd(
          E.Inputs[Table.Base],
          E.integer(S.Rows.Min * Table.Strides[0] + Table.TableOffset));
      B.repeat("rows", Rows, [&](Value *Row) {
        Value *Index = B.CreateAdd(Next, Row);
        E.Variables[EntryVariable] = B.CreateAdd(E.integer(S.Rows.Min), Row);
        B.ifThen(
            E.condition(S.IsRow),
            [&] {
              Value *Slot = B.CreatePtrAdd(
                  First, B.CreateMul(Row, E.integer(Table.Strides[0])));
              Value *Pointer = B.CreateFreeze(
                  B.CreateAlignedLoad(B.getPtrTy(), Slot, Align(1)));
              Add(Index, B.CreatePtrToInt(Pointer, Int64));
            },
            [&] { put(Index, Constant::getNullValue(Range)); });
      });
      Next = B.CreateAdd(Next, Rows);
    }
  }

  /// Shell's sort, which is close to linear on rows that were allocated in
  /// order.
  void sort() {
    Value *GapCell = variable(Count);
    B.loopWhile(
        "gap",
        [&] {
          return B.CreateICmpSGT(B.CreateLoad(Int64, GapCell), B.integer(1));
        },
        [&] {
          Value *Gap = B.CreateOr(
              B.CreateUDiv(B.CreateLoad(Int64, GapCell), B.integer(3)), 1);
          B.CreateStore(Gap, GapCell);
          B.loop("insert", Gap, B.CreateSub(Count, B.integer(1)), B.integer(1),
                 [&](Value *Index) {
                   Value *Entry = get(Index), *HoleCell = variable(Index),
                         *Hole = nullptr;
                   B.loopWhile(
                       "shift",
                       [&] {
                         Hole = B.CreateLoad(Int64, HoleCell);
                         return B.valueIf(
                             B.CreateICmpSGE(Hole, Gap),
                             [&] {
                               return B.CreateICmpUGT(
                                   startOf(get(B.CreateSub(Hole, Gap))),
                                   startOf(Entry));
                             },
                             B.getFalse());
                       },
                       [&] {
                         put(Hole, get(B.CreateSub(Hole, Gap)));
                         B.CreateStore(B.CreateSub(Hole, Gap), HoleCell);
                       });
                   put(Hole, Entry);
                 });
        });
  }

  Value *sweep() {
    Value *AreApart = variable(B.getTrue());
    Value *AnyEnd = variable(B.integer(0)),
          *WrittenEnd = variable(B.integer(0));
    B.repeat("sweep", Count, [&](Value *Index) {
      Value *Entry = get(Index), *Start = startOf(Entry);
      Value *Length = B.CreateExtractValue(Entry, 1),
            *IsWritten = B.CreateIsNeg(Length);
      Value *End = B.CreateAdd(
          Start, B.CreateSelect(IsWritten, B.CreateNeg(Length), Length));
      Value *Any = B.CreateLoad(Int64, AnyEnd),
            *Written = B.CreateLoad(Int64, WrittenEnd);
      Value *IsClear = B.CreateAnd(
          B.CreateICmpUGE(Start, B.CreateSelect(IsWritten, Any, Written)),
          B.CreateICmpUGE(End, Start));
      B.CreateStore(B.CreateAnd(B.CreateLoad(B.getInt1Ty(), AreApart), IsClear),
                    AreApart);
      B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::umax, Any, End), AnyEnd);
      B.CreateStore(B.CreateSelect(IsWritten, End, Written), WrittenEnd);
    });
    return B.CreateLoad(B.getInt1Ty(), AreApart);
  }

  Emitter &E;
  Builder &B;
  Type *Int64, *Range;
  Value *List = nullptr, *Count = nullptr;
};

} // namespace

Value *emitOverlapCheck(Emitter &E, ArrayRef<Span> Spans) {
  return OverlapCheck(E).run(Spans);
}

} // namespace polly
