//===- State.h - What the handles of the analysis API hold ------*- C++ -*-===//

#ifndef POLLY_API_STATE_H
#define POLLY_API_STATE_H

#include "polly/ScopInfo.h"
#include "polly/exchange/Names.h"

namespace polly {

struct ScopContext::State {
  Options Opts;
  Reader For = Reader::OtherRegions;
  isl::Context Isl;
  Namer Names;
  unsigned NextStatement = 0;
  /// By array: the strides that it had in the first region.
  std::map<std::string, std::vector<std::string>> Strides;
};

struct ScopRegion::State {
  /// Comes first, since it must outlive the isl objects.
  std::shared_ptr<ScopContext::State> Context;
  llvm::Function *Host = nullptr;
  std::vector<llvm::Loop *> Loops;
  Scop Model;
  ScopNames Names;
  ScopModel Described;
  /// Whether its loops are gone, with the analyses of the function.
  bool IsSpent = false;
};

} // namespace polly

#endif
