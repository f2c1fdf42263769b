// Compares a producer loop with a consumer loop, as one would to connect them
// by a buffer in hardware.
// Usage: pipelining program.ll PRODUCER [CONSUMER]
// With one function, its first two nests are the pair. With two, arguments of
// the same name are the same; compile with -fno-discard-value-names.

#include "examples/Program.h"
#include "polly/ScopInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "isl/ilp.h"

using namespace polly;
using namespace polly::isl;

/// From the times of \p M to the elements of \p Array that it writes, or reads.
static Map touchesOf(const ScopModel &M, const std::string &Array,
                     bool Writes) {
  Map All;
  for (const ScopStatement &S : M.Statements) {
    for (const ScopAccess &A : S.Accesses) {
      if (A.IsWrite != Writes || M.Arrays[A.Array].Name != Array)
        continue;
      Map Own = take(isl_map_apply_domain,
                     take(isl_map_intersect_domain, A.Relation, S.Domain),
                     S.Schedule);
      All = All ? take(isl_map_union, All, Own) : Own;
    }
  }
  return take(isl_map_intersect_params, All, M.Context);
}

/// \p Needs leads from each time of the consumer to those of the producer.
static bool readsInOrder(const Map &Needs) {
  Map Before = take(isl_map_lex_lt,
                    keep(isl_set_get_space, take(isl_map_domain, Needs)));
  Map Overtakes = take(isl_map_lex_gt_map, Needs, Needs);
  return keep(isl_map_is_disjoint, Before, Overtakes) == isl_bool_true;
}

/// The greatest distance, in each dimension of the producer's time, from the
/// oldest value that is still needed to the newest that has been.
static std::vector<long> depthOf(const Map &Needs) {
  Set Steps = take(isl_map_domain, Needs);
  auto Within = [&](auto Order) {
    return take(isl_map_apply_range,
                take(isl_map_intersect_domain,
                     take(Order, keep(isl_set_get_space, Steps)), Steps),
                Needs);
  };
  Map Oldest = take(isl_map_lexmin, Within(isl_map_lex_le)),
      Newest = take(isl_map_lexmax, Within(isl_map_lex_ge));
  Set Spans =
      take(isl_set_project_out_all_params,
           take(isl_map_deltas, take(isl_map_apply_domain, Newest, Oldest)));
  std::vector<long> Depth;
  for (int D = 0; D < keep(isl_set_dim, Spans, isl_dim_set); ++D) {
    Val Most = take(isl_set_dim_max_val, Spans, D);
    if (keep(isl_val_is_int, Most) != isl_bool_true)
      return {};
    Depth.push_back(isl_val_get_num_si(Most.get()));
    Spans = take(isl_set_fix_val, Spans, isl_dim_set, D, Most);
  }
  return Depth;
}

static std::string inWords(const std::vector<long> &Depth) {
  if (Depth.empty())
    return "no fixed number of rows or elements";
  std::string Words;
  for (size_t D = 0; D + 1 < Depth.size(); ++D)
    if (Depth[D] != 0)
      Words += std::to_string(Depth[D]) +
               (D + 2 == Depth.size() ? " rows + " : " slices + ");
  return Words + std::to_string(Depth.back() + 1) +
         (Depth.back() == 0 ? " element" : " elements");
}

static void compare(const ScopModel &Producer, const ScopModel &Consumer) {
  bool AreConnected = false;
  for (const ScopArray &Array : Producer.Arrays) {
    Map Writes = touchesOf(Producer, Array.Name, true),
        Reads = touchesOf(Consumer, Array.Name, false);
    if (!Writes || !Reads)
      continue;
    // An element is ready at its last write.
    Map Needs = take(isl_map_apply_range, Reads,
                     take(isl_map_lexmax, take(isl_map_reverse, Writes)));
    llvm::outs() << Array.SourceName << ": read "
                 << (readsInOrder(Needs) ? "in" : "out of")
                 << " the order produced; the buffer needs "
                 << inWords(depthOf(Needs)) << "\n";
    AreConnected = true;
  }
  if (!AreConnected)
    examples::fail("the consumer reads nothing that the producer writes");
}

int main(int Count, char **Arguments) {
  if (Count != 3 && Count != 4)
    examples::fail("usage: pipelining program.ll PRODUCER [CONSUMER]");
  examples::Program Input(Arguments[1]);
  Options Opts;
  Opts.MergeNests = false;
  ScopContext Shared(Opts);
  std::vector<ScopRegion> Nests;
  for (const char *Name : llvm::ArrayRef(Arguments + 2, Count - 2)) {
    llvm::Function &F = Input.function(Name);
    for (const llvm::Argument &Formal : F.args())
      if (Formal.hasName())
        Shared.name(Formal, Formal.getName().str());
    ScopInfo Found = Shared.model(F, Input.analyses());
    if (!Found.Refusals.empty())
      examples::fail(Found.Refusals[0].Why.Message);
    llvm::append_range(Nests, Found.Regions);
  }
  if (Nests.size() != 2)
    examples::fail("there are not exactly two nests");
  compare(Nests[0].model(), Nests[1].model());
}
