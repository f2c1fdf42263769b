#include "tests/differential/Trials.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace differential {
namespace {

constexpr int Trials = 8;
/// One for each array, and one for the rows of the table.
constexpr int Stretches = 5;
constexpr long StretchLength = 2 * Reach;

/// Memory of which only a chosen part can be touched.
class Stretch {
public:
  Stretch()
      : Pages(static_cast<char *>(mmap(nullptr, Capacity, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}
  Stretch(const Stretch &) = delete;
  Stretch &operator=(const Stretch &) = delete;
  ~Stretch() { munmap(Pages, Capacity); }

  /// Returns a start from which the bytes from \p First up to \p End exist,
  /// with a guard page right after them, or right before.
  char *expose(long First, long End, bool GuardsEnd) {
    long Page = getpagesize(), Bytes = std::max(0L, End - First);
    long Rounded = (Bytes + Page - 1) / Page * Page;
    char *Open = Pages + Capacity / 4;
    mprotect(Pages, Capacity, PROT_NONE);
    mprotect(Open, Rounded, PROT_READ | PROT_WRITE);
    return Open + (GuardsEnd ? Rounded - Bytes : 0) - First;
  }

private:
  static constexpr long Capacity = 2 << 20;
  char *Pages;
};

/// The bytes that the reference touched in one stretch.
struct Footprint {
  char *Start = nullptr;
  long Bytes = 0, First = 0, End = 0;
};
/// After the stretches come the table of rows, and that of their lengths.
std::array<Footprint, Stretches + 2> Touched;

void noteTouch(const char *Address, long Bytes) {
  for (Footprint &F : Touched) {
    auto Offset = static_cast<long>(reinterpret_cast<uintptr_t>(Address) -
                                    reinterpret_cast<uintptr_t>(F.Start));
    if (Offset >= 0 && Offset < F.Bytes && Bytes > 0) {
      F.First = F.End ? std::min(F.First, Offset) : Offset;
      F.End = std::max(F.End, Offset + Bytes);
    }
  }
}

/// The arguments of one call. The same seed gives the same ones.
template <typename T> struct Call {
  Call(const Kernel &K, uint64_t Seed, int Trial,
       const std::array<T *, Stretches> &Starts) {
    Dice Random(Seed);
    // The first trials are ordinary, so that the guard passes.
    bool IsHostile = Trial >= 3;
    for (long &Size : Given.Sizes)
      Size = IsHostile && Random.chance(25)
                 ? Random.between(K.TakesNegativeSizes ? -2 : 0, 3)
                 : Random.between(Trial == 0 ? 30 : 2, LargestSize);
    Given.Pitch = IsHostile && Random.chance(30)
                      ? Random.between(-3, LargestSize)
                      : LargestPitch - Trial % 2;
    Given.Length =
        IsHostile && Random.chance(30) ? Random.between(0, 1800) : Reach;
    Given.Far =
        Trial == 0
            ? 5
            : Random.pick<long>({0, 1L << 31, 1L << 32, 1L << 40, -(1L << 40),
                                 INT64_MAX - 200, INT64_MIN + 200}) -
                  Random.between(0, 40);
    for (long Number = 0; Number < 4; ++Number)
      Arrays[Number] = Starts[Number] + Reach;
    if (IsHostile && K.TakesOverlap && Random.chance(50)) {
      long Other = Random.between(1, 3);
      Arrays[Other] =
          Arrays[0] + Random.pick<long>({0, 1, -1, LargestPitch, 900, -1500});
    }
    for (long Row = -TableReach; Row < TableReach; ++Row) {
      Rows.push_back(Starts[4] + Reach + (Row ^ (Trial % 2 * 5L)) * 80);
      RowLengths.push_back(
          IsHostile && Random.chance(1) ? 9 : Random.between(70, 79));
    }
    if (IsHostile && Random.chance(40)) {
      long Row = TableReach + Random.between(0, 9);
      Rows[Row] = K.TakesOverlap && Random.chance(50) ? Arrays[0] + 3
                                                      : Rows[TableReach + 4];
    }
    // A row that ends the nest, as a sentinel does.
    if (Trial == 5)
      RowLengths[TableReach + Seed / Trials % 9] = 1;
    Given.Rows = &Rows[TableReach];
    Given.RowLengths = &RowLengths[TableReach];
    Results.fill(
        static_cast<T>(static_cast<double>(Random.between(5, 25)) / 10));
    Given.Results = Results.data();
    Given.Error = Trial % 2 ? &OwnError : &errno;
  }

  std::array<char *, 2> tables() {
    return {reinterpret_cast<char *>(Rows.data()),
            reinterpret_cast<char *>(RowLengths.data())};
  }

  /// Moves each table next to a guard page, with just the entries that the
  /// reference touched.
  void guardTables(uint64_t Seed) {
    static Stretch Guarded[2];
    std::array<char *, 2> Moved = tables();
    for (int Table = 0; Table < 2; ++Table) {
      const Footprint &F = Touched[Stretches + Table];
      char *Start = Guarded[Table].expose(F.First, F.End, Seed % 4 != 0);
      std::memcpy(Start + F.First, Moved[Table] + F.First, F.End - F.First);
      Moved[Table] = Start;
    }
    Given.Rows = reinterpret_cast<void **>(Moved[0]) + TableReach;
    Given.RowLengths = reinterpret_cast<long *>(Moved[1]) + TableReach;
  }

  int run(void *Function) {
    errno = 0;
    int Status = reinterpret_cast<KernelFunction>(Function)(
        Arrays[0], Arrays[1], Arrays[2], Arrays[3], &Given, Given.Sizes[0],
        Given.Sizes[1], Given.Sizes[2], Given.Pitch);
    Error = errno;
    return Status;
  }

  std::vector<void *> Rows;
  std::vector<long> RowLengths;
  std::array<T, 16> Results;
  T *Arrays[4];
  Arguments Given;
  int Error = 0, OwnError = 5;
};

template <typename T>
std::vector<T> randomValues(uint64_t Seed, bool HasSpecials) {
  std::minstd_rand Noise(Seed);
  std::vector<T> Values(Stretches * StretchLength);
  for (T &Value : Values) {
    Value = std::is_floating_point_v<T>
                ? static_cast<T>(static_cast<double>(Noise() % 997 + 500) / 997)
                : static_cast<T>(HasSpecials ? 0 - Noise() : Noise() % 100);
    if constexpr (std::is_floating_point_v<T>) {
      using Limits = std::numeric_limits<T>;
      constexpr T Specials[] = {NAN,  INFINITY,      -INFINITY,
                                -0.0, Limits::max(), Limits::denorm_min()};
      if (HasSpecials)
        Value = Noise() % 500 == 0 ? Specials[Noise() % std::size(Specials)]
                                   : Value - 1;
    }
  }
  return Values;
}

/// LLVM does not promise which NaN an operation gives.
template <typename T> bool areSame(T A, T B) {
  if constexpr (std::is_floating_point_v<T>)
    return (std::isnan(A) && std::isnan(B)) ||
           (A == B && std::signbit(A) == std::signbit(B));
  return A == B;
}

template <typename T>
std::string compareOnce(const Kernel &K, uint64_t Seed, int Trial,
                        const std::vector<T> &Initial, void *Reference,
                        void *Fast, const std::function<bool()> &IsErrnoExact) {
  constexpr long Size = sizeof(T);
  std::vector<T> Expected = Initial;
  std::array<T *, Stretches> Starts;
  for (int S = 0; S < Stretches; ++S) {
    Starts[S] = &Expected[S * StretchLength];
    Touched[S] = {reinterpret_cast<char *>(Starts[S]), StretchLength * Size};
  }
  Call<T> First(K, Seed, Trial, Starts);
  for (int Table = 0; Table < 2; ++Table)
    Touched[Stretches + Table] = {First.tables()[Table], 2 * TableReach * 8};
  int Wanted = First.run(Reference);

  static Stretch Guarded[Stretches];
  for (int S = 0; S < Stretches; ++S) {
    Footprint &F = Touched[S];
    // A kernel may read an array as narrower elements.
    F.First -= F.First % Size;
    F.End += (Size - F.End % Size) % Size;
    Starts[S] = reinterpret_cast<T *>(
        Guarded[S].expose(F.First, F.End, (Seed + S) % 3 != 0));
    std::memcpy(Starts[S] + F.First / Size,
                &Initial[S * StretchLength + F.First / Size], F.End - F.First);
  }
  Call<T> Second(K, Seed, Trial, Starts);
  Second.guardTables(Seed);
  int Status = Second.run(Fast);

  const Arguments &Given = First.Given;
  auto Failure = [&](const std::string &What) {
    return formatv("trial {0}, sizes {1} {2} {3}, ld {4}, far {5}: {6}", Trial,
                   Given.Sizes[0], Given.Sizes[1], Given.Sizes[2], Given.Pitch,
                   Given.Far, What)
        .str();
  };
  for (int S = 0; S < Stretches; ++S)
    for (long Place = Touched[S].First / Size; Place < Touched[S].End / Size;
         ++Place)
      if (!areSame(Starts[S][Place], Expected[S * StretchLength + Place]))
        return Failure(formatv("array {0} differs at {1}", S, Place - Reach));
  if (Status != Wanted ||
      !std::equal(First.Results.begin(), First.Results.end(),
                  Second.Results.begin(), areSame<T>))
    return Failure("the status or a scalar differs");
  if (IsErrnoExact() && First.Error != Second.Error)
    return Failure(
        formatv("errno differs: {0}, not {1}", Second.Error, First.Error));
  return "";
}

template <typename T>
std::string compareAs(const Kernel &K, uint64_t Seed, void *Reference,
                      void *Fast, const std::function<bool()> &IsErrnoExact) {
  static const std::vector<T> Ordinary = randomValues<T>(1, false);
  std::vector<T> Special = randomValues<T>(Seed, true);
  for (int Trial = 0; Trial < Trials; ++Trial)
    if (std::string Failure = compareOnce(K, Seed * Trials + Trial, Trial,
                                          Trial % 4 == 2 ? Special : Ordinary,
                                          Reference, Fast, IsErrnoExact);
        !Failure.empty())
      return Failure;
  return "";
}

} // namespace

void makeReference(Module &M) {
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      IRBuilder<> B(&I);
      auto Note = [&](Value *Pointer, Value *Bytes) {
        if (isa<AllocaInst>(Pointer))
          return;
        Value *Hook = B.CreateIntToPtr(
            B.getInt64(reinterpret_cast<uintptr_t>(&noteTouch)), B.getPtrTy());
        B.CreateCall(FunctionType::get(B.getVoidTy(),
                                       {B.getPtrTy(), B.getInt64Ty()}, false),
                     Hook, {Pointer, Bytes});
      };
      if (Value *Pointer = getLoadStorePointerOperand(&I))
        Note(Pointer, B.getInt64(M.getDataLayout().getTypeStoreSize(
                          getLoadStoreType(&I))));
      if (auto *Sweep = dyn_cast<MemIntrinsic>(&I))
        Note(Sweep->getRawDest(), Sweep->getLength());
      if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        Note(Copy->getRawSource(), Copy->getLength());
    }
  }
}

std::string compareRuns(const Kernel &K, uint64_t Seed, void *Reference,
                        void *Fast, const std::function<bool()> &IsErrnoExact) {
  constexpr decltype(&compareAs<double>) ByType[] = {
      compareAs<double>, compareAs<float>, compareAs<uint32_t>,
      compareAs<uint8_t>, compareAs<uint64_t>};
  return ByType[static_cast<int>(K.Type)](K, Seed, Reference, Fast,
                                          IsErrnoExact);
}

} // namespace differential
