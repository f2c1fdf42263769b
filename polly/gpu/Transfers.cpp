#include "polly/gpu/Transfers.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/SetScanner.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

namespace polly::gpu {
namespace {

/// An array's place on the GPU, and in the mirror.
struct Box {
  BufferId OnDevice{}, Mirror{};
  Expr Offset, Bytes;
  /// For each subscript: its least value, and the elements between two values.
  std::vector<Expr> Origin, Strides;

  Address at(BufferId Side, ArrayRef<Expr> Subscripts) const {
    Expr Element;
    for (auto [Subscript, First, Stride] : zip(Subscripts, Origin, Strides))
      Element = Element + (Subscript - First) * Stride;
    return {Side, {Element}};
  }
};

class TransferBuilder {
public:
  TransferBuilder(Program &P, const Scop &S, const Footprints &Arrays)
      : P(P), Kernels(std::exchange(P.Body, {})), B(P, P.Body), Sets(B, S),
        Arrays(Arrays), Global(P.addBytes("device_memory")),
        Mirror(P.addBytes("mirror")) {}

  bool run() {
    for (const auto &[Number, Own] : Arrays) {
      std::string Name = P.Buffers[Number].Name;
      Boxes[BufferId(Number)] = place(Name, Own.Touched, Own.Unit);
      if (!provenEmpty(Own.MaybeWritten))
        Marks[BufferId(Number)] = place(Name + "_written", Own.Touched, 1);
    }
    Expr MirrorBytes = Total;
    placeTemporaries(Kernels, /*IsInKernel=*/false);
    P.Device = {{Global, Total}, {Mirror, MirrorBytes}};
    forEachInstance(Kernels, [&](Instance &Own) { redirect(Own); });

    for (const auto &[Number, Own] : Arrays)
      upload(BufferId(Number), Own);
    for (Stmt &S : Kernels)
      B.add(std::move(S));
    for (const auto &[Number, Own] : Arrays)
      download(BufferId(Number), Own);
    B.add(Commit{B.collect([&] {
      for (const auto &[Number, Own] : Arrays)
        writeBack(BufferId(Number), Own);
    })});
    return Sets.IsSimple;
  }

private:
  /// Returns the offset. \p Formula is \p Bytes in terms of the parameters.
  Expr reserve(const std::string &Name, const Expr &Bytes,
               const Expr &Formula) {
    auto Padded = [](const Expr &Size) {
      return ceilDiv(Size, DeviceAlignment) * DeviceAlignment;
    };
    Total = Total + Padded(Formula);
    Expr Offset = B.let(Name + "_offset", End);
    End = Offset + Padded(Bytes);
    return Offset;
  }

  void view(BufferId Id, BufferId Into, const Expr &Offset) {
    B.add(View{Id, 1, {Into, {Offset}}, {Into, {Offset}}});
  }

  Box place(const std::string &Name, const Set &Elements, int64_t Unit) {
    // Long rows start at a sector, so that vector loads are aligned.
    int64_t LongRow = 256 / Unit, Sector = 32 / Unit;
    Box Own;
    unsigned Rank = dimensionCount(Elements);
    Own.Origin.resize(Rank);
    Own.Strides.resize(Rank);
    Expr Count = 1, Formula = 1;
    for (unsigned D = Rank; D-- > 0;) {
      ExprRange Range = Sets.rangeOf(Elements, D);
      Own.Origin[D] = B.let(Name + "_first", Range.Min);
      Own.Strides[D] = Count = B.let(Name + "_stride", Count);
      bool IsRow = D > 0 && Count.is(1);
      for (Expr *Size : {&Count, &Formula}) {
        *Size = *Size * Range.count();
        if (IsRow)
          *Size = select(atLeast(*Size, LongRow),
                         ceilDiv(*Size, Sector) * Sector, *Size);
      }
    }
    Expr Exists = Sets.hasElement(Elements);
    Own.Bytes = B.let(Name + "_bytes", select(Exists, Count * Unit, 0));
    Own.Offset = reserve(Name, Own.Bytes, select(Exists, Formula * Unit, 0));
    Own.OnDevice = addBuffer(P, Name + "_device", Unit);
    Own.Mirror = addBuffer(P, Name + "_mirror", Unit);
    view(Own.OnDevice, Global, Own.Offset);
    view(Own.Mirror, Mirror, Own.Offset);
    return Own;
  }

  void placeTemporaries(Block &Body, bool IsInKernel) {
    for (Stmt &S : Body)
      forEachBody(S, [&](Block &Inner) {
        placeTemporaries(Inner, IsInKernel || S.as<Kernel>());
      });
    erase_if(Body, [&](const Stmt &S) {
      const auto *Own = S.as<Allocate>();
      if (!Own || (IsInKernel && Own->In != Allocate::Space::Scratch))
        return false;
      view(Own->Buffer, Global,
           reserve(P[Own->Buffer].Name, Own->Bytes, Own->Bytes));
      return true;
    });
  }

  void redirect(Instance &Own) {
    std::vector<Instr> Marking;
    for (Instr &I : Own.Code) {
      MemoryAccess *Access = accessOf(I);
      if (!Access)
        continue;
      Address Place = Access->Place;
      auto Found = Boxes.find(Place.Buffer);
      // What held of the host's addresses does not hold here.
      Access->Alignment = 1;
      if (Found == Boxes.end())
        continue;
      Access->Place =
          Found->second.at(Found->second.OnDevice, Place.Subscripts);
      auto Mark = Marks.find(Place.Buffer);
      if (!I.Predicate)
        continue;
      ValueId Predicate = *I.Predicate;
      if (Mark != Marks.end() && !hasResult(I) &&
          P.bytesOf(I.T.Element) == Arrays.at(numberOf(Place.Buffer)).Unit) {
        StoredTypes[Place.Buffer] = I.T.Element;
        Marking.push_back(
            {{},
             Store{
                 {Mark->second.at(Mark->second.OnDevice, Place.Subscripts), 0}},
             {Predicate},
             Predicate});
      }
    }
    append_range(Own.Code, Marking);
  }

  void transfer(BufferId To, BufferId From, const Expr &Offset,
                const Expr &Count, int64_t Unit) {
    B.add(Copy{{To, {Offset}}, Address{From, {Offset}}, Count, Unit});
  }

  /// Moves the rows of \p Own from the first to the last of \p Elements.
  void transfer(BufferId To, BufferId From, const Box &Own, const Set &Elements,
                int64_t Unit) {
    B.when(Sets.hasElement(Elements), [&] {
      if (Own.Origin.empty())
        return transfer(To, From, Own.Offset, 1, Unit);
      ExprRange Rows = Sets.rangeOf(Elements, 0);
      Expr Stride = Own.Strides[0];
      transfer(To, From,
               Own.Offset + (Rows.Min - Own.Origin[0]) * Stride * Unit,
               Rows.count() * Stride, Unit);
    });
  }

  void upload(BufferId Id, const Footprint &Elements) {
    const Box &Own = Boxes[Id];
    Sets.scan(Elements.Read, /*InRuns=*/true,
              [&](const std::vector<Expr> &At, const Expr &Count) {
                B.add(Copy{Own.at(Own.Mirror, At), Address{Id, At}, Count,
                           Elements.Unit});
              });
    transfer(Global, Mirror, Own, Elements.Read, Elements.Unit);
    if (auto Mark = Marks.find(Id); Mark != Marks.end()) {
      B.add(Copy{{Mirror, {Mark->second.Offset}}, {}, Mark->second.Bytes});
      transfer(Global, Mirror, Mark->second.Offset, Mark->second.Bytes, 1);
    }
  }

  void download(BufferId Id, const Footprint &Elements) {
    transfer(Mirror, Global, Boxes[Id],
             Elements.Written | Elements.MaybeWritten, Elements.Unit);
    if (auto Mark = Marks.find(Id); Mark != Marks.end())
      transfer(Mirror, Global, Mark->second.Offset, Mark->second.Bytes, 1);
  }

  void writeBack(BufferId Id, const Footprint &Elements) {
    const Box &Own = Boxes[Id];
    Sets.scan(
        Elements.Written, /*InRuns=*/true,
        [&](const std::vector<Expr> &At, const Expr &Count) {
          B.add(Copy{{Id, At}, Own.at(Own.Mirror, At), Count, Elements.Unit});
        });
    Sets.scan(Elements.MaybeWritten, /*InRuns=*/false,
              [&](const std::vector<Expr> &At, const Expr &) {
                const Box &Mark = Marks[Id];
                Type T{StoredTypes[Id]};
                Instance Keep{"Keep", At};
                ValueId IsWritten =
                    Keep.add({{}, Load{{Mark.at(Mark.Mirror, At), 0}}});
                ValueId Value = Keep.add(
                    {T, Load{{Own.at(Own.Mirror, At), 0}}, {}, IsWritten});
                Keep.add({T, Store{{{Id, At}, 0}}, {Value}, IsWritten});
                B.add(std::move(Keep));
              });
  }

  Program &P;
  Block Kernels;
  BlockBuilder B;
  SetScanner Sets;
  const Footprints &Arrays;
  BufferId Global, Mirror;
  /// By array. A mark is a boolean that says that its element was written.
  std::map<BufferId, Box> Boxes, Marks;
  std::map<BufferId, TypeId> StoredTypes;
  /// Of the memory in use: in variables, and in the parameters alone.
  Expr End = DeviceAlignment, Total = DeviceAlignment;
};

} // namespace

std::optional<Reason> addTransfers(Program &P, const Scop &S,
                                   const Footprints &Arrays) {
  bool IsSimple = TransferBuilder(P, S, Arrays).run();
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "the transfers", "-polly-codegen-computeout");
  if (!IsSimple)
    return Reason{ReasonKind::LimitExceeded,
                  "the elements to copy have too many cases, or bounds that "
                  "could overflow 64 bits"};
  return std::nullopt;
}

} // namespace polly::gpu
