#include "polly/flags/FlagTable.h"

#include "polly/flags/FlagValues.h"

namespace polly {

FlagGroup inertFlags() {
  const char *NoScalarPhases =
      "scalars always get storage that suits the schedule, without a phase "
      "that maps them to arrays";
  const char *NoForwarding =
      "modelling itself recomputes cheap operands and simplifies statements";
  const char *NoPragmas =
      "no loop pragma is read but those that LLVM itself follows";
  const char *ByCostModel = "the cost model decides what is worth optimizing";
  const char *ExactShapes =
      "subscripts are always exact, and the guard checks their rows";
  const char *NoManagedMemory = "footprints are always copied, so that a "
                                "failure on the GPU loses nothing";
  FlagGroup Group{
      "Without effect",
      "These tune phases of LLVM's Polly that this design does not have. Each "
      "is accepted, and prints why it has no effect.",
      {
          {"polly-delicm-compute-known", anySwitch(), NoScalarPhases},
          {"polly-delicm-max-ops", anyNumber(), NoScalarPhases},
          {"polly-delicm-overapproximate-writes", anySwitch(), NoScalarPhases},
          {"polly-delicm-partial-writes", anySwitch(), NoScalarPhases},
          {"polly-enable-delicm", anySwitch(), NoScalarPhases},
          {"polly-enable-mse", anySwitch(), NoScalarPhases},
          {"polly-print-delicm", anySwitch(), NoScalarPhases},
          {"polly-print-mse", anySwitch(), NoScalarPhases},
          {"polly-unprofitable-scalar-accs", anySwitch(), NoScalarPhases},
          {"polly-analyze-read-only-scalars", anySwitch(), NoScalarPhases},
          {"polly-enable-optree", anySwitch(), NoForwarding},
          {"polly-optree-analyze-known", anySwitch(), NoForwarding},
          {"polly-optree-max-ops", anyNumber(), NoForwarding},
          {"polly-optree-normalize-phi", anySwitch(), NoForwarding},
          {"polly-print-optree", anySwitch(), NoForwarding},
          {"polly-enable-simplify", anySwitch(), NoForwarding},
          {"polly-print-simplify", anySwitch(), NoForwarding},
          {"polly-pragma-based-opts", anySwitch(), NoPragmas},
          {"polly-pragma-ignore-depcheck", anySwitch(), NoPragmas},
          {"polly-enable-prune-unprofitable", anySwitch(), ByCostModel},
          {"polly-detect-profitability-min-per-loop-insts", anyNumber(),
           ByCostModel},
          {"polly-precise-fold-accesses", anySwitch(), ExactShapes},
          {"polly-precise-inbounds", anySwitch(), ExactShapes},
          {"polly-acc-codegen-managed-memory", anySwitch(), NoManagedMemory},
          {"polly-acc-rewrite-allocas", anySwitch(), NoManagedMemory},
          {"polly-acc-ignore-linkage-for-globals", anySwitch(),
           NoManagedMemory},
          {"polly-acc-fail-on-verify-module-failure", anySwitch(),
           "kernels are always verified, and a region with an invalid one "
           "stays on the CPU"},
          {"polly-acc-libdevice", anyText(),
           "kernels link no library, and use the GPU's own instructions"},
          {"polly-allow-dereference-of-all-function-parameters", anySwitch(),
           "the guard reads only what the original would read"},
          {"polly-allow-differing-element-types", anySwitch(),
           "one array may always be accessed with several types"},
          {"polly-annotate-metadata-vectorize", anySwitch(),
           "vectors are emitted directly, since a hint would let LLVM reorder "
           "sums"},
          {"polly-ast-use-context", anySwitch(),
           "bounds are always simplified with the context"},
          {"polly-codegen-generate-expressions", anySwitch(),
           "addresses always come from the model"},
          {"polly-codegen-trace-scalars", anySwitch(),
           "-polly-codegen-add-debug-printing prints the scalars that pass "
           "between statements"},
          {"polly-dce-precise-steps", anyNumber(),
           "-polly-run-dce is exact, and takes one pass"},
          {"polly-debug-func", anyText(),
           "a call with unknown effects always keeps a nest as it is; "
           "-polly-codegen-trace-stmts traces a fast version"},
          {"polly-dependences-analysis-level", anyText(),
           "dependences are always found for each access"},
          {"polly-detect-full-functions", anySwitch(),
           "a region is a run of loops, never a whole function"},
          {"polly-detect-track-failures", anySwitch(),
           "every refusal always has its reason"},
          {"polly-detect-verify", anySwitch(),
           "each region is modelled just before it is transformed, so no model "
           "goes stale"},
          {"polly-ignore-parameter-bounds", anySwitch(),
           "the guard needs the bounds of the sizes to rule out overflow"},
          {"polly-on-isl-error-abort", anySwitch(),
           "an isl error never ends the host: the nest is left alone, with a "
           "verdict"},
          {"polly-overflow-tracking", anyText(),
           "the guard always checks its arithmetic, and loop bounds are proven "
           "not to overflow"},
          {"polly-pattern-matching-nc-quotient", anyNumber(),
           "the blocks of a kernel follow from the cache sizes"},
          {"polly-print-flatten-schedule", anySwitch(),
           "-polly-print-scops prints each schedule as a flat map already"},
          {"polly-remarks-minimal", anySwitch(),
           "an assumption that is known to hold never gets a remark"},
          {"polly-rtc-max-array-disjuncts", anyNumber(),
           "an overlap check compares one range for each array"},
          {"polly-stmt-granularity", anyText(),
           "statements are always as small as they can be without computing "
           "anything twice"},
          {"polly-tc-dependences-computeout", anyNumber(),
           "contractions use the same dependences as all else; see "
           "-polly-dependences-computeout"},
          {"polly-use-llvm-names", anySwitch(),
           "arrays and parameters always have the names of the source, and "
           "statements have numbers"},
      }};
  for (Flag &F : Group.Flags)
    F.IsInert = true;
  return Group;
}

} // namespace polly
