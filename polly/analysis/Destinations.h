//===- Destinations.h - Temporaries that can live in the output -----------===//

#ifndef POLLY_ANALYSIS_DESTINATIONS_H
#define POLLY_ANALYSIS_DESTINATIONS_H

#include "polly/analysis/Dependences.h"
#include "polly/model/Schedule.h"

namespace polly {

/// The destinations that are valid under every schedule that keeps \p
/// Dependences, which are those of the whole statements.
std::map<unsigned, Destination>
findDestinations(const Scop &S, llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
