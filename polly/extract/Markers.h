//===- Markers.h - What keeps code from being optimized ---------*- C++ -*-===//

#ifndef POLLY_EXTRACT_MARKERS_H
#define POLLY_EXTRACT_MARKERS_H

namespace polly {

/// The attribute of the functions that hold fast versions.
constexpr const char *GeneratedAttribute = "polly-generated";

/// A front end's promise about a function: an exit that branch weights call
/// rare is an error, and never what keeps a loop within its arrays.
constexpr const char *RareExitsAttribute = "polly-rare-exits-are-errors";

/// A front end's wish for a function: the guard is to require each `c` of an
/// `llvm.expect(c, true)`, and the model to have only that case.
constexpr const char *ExpectationsAttribute = "polly-require-expectations";

/// A front end's wish for a function whose caller reads the exception flags: a
/// lane that the source skips raises none, and nor does a comparison of
/// vectors.
constexpr const char *QuietLanesAttribute = "polly-quiet-lanes";

/// A front end's promise about a module: see forwardsMathCalls.
constexpr const char *ForwardedMathMetadata = "polly.math.forwarded";

/// A front end's wish for a module with counters: nothing is printed. The
/// nanoseconds of each nest add up in the weak variable `polly.time.PLACE`.
constexpr const char *ExportedTimesMetadata = "polly.times.exported";

/// The loop property of an original that already has a fast version.
constexpr const char *VersionedProperty = "polly.loop.versioned";

/// Beside it on a single loop: the estimated gain, in percent.
constexpr const char *GainProperty = "polly.loop.gain";

/// The loop property of a loop whose function opted out, which outlasts
/// inlining.
constexpr const char *ExcludedProperty = "polly.loop.excluded";

/// On a loop whose calls, other than of small loops, a private copy has
/// inlined.
constexpr const char *InlinedProperty = "polly.loop.inlined";
/// On an inlined loop that is outermost in its own function.
constexpr const char *CalleesLoopProperty = "polly.loop.of_callee";

} // namespace polly

#endif
