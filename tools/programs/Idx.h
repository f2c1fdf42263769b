//===- Idx.h - MNIST's file format ------------------------------*- C++ -*-===//

#ifndef POLLY_TOOLS_PROGRAMS_IDX_H
#define POLLY_TOOLS_PROGRAMS_IDX_H

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"
#include <vector>

namespace programs {

/// A tensor of unsigned bytes.
struct IdxTensor {
  std::vector<int64_t> Sizes;
  std::vector<uint8_t> Bytes;
};

/// Errors mention \p Name.
absl::StatusOr<IdxTensor> parseIdx(llvm::StringRef Contents,
                                   const std::string &Name);
absl::StatusOr<IdxTensor> readIdx(const std::string &Path);

/// The whole file, which may have at most 2 GB.
absl::StatusOr<std::string> readFile(const std::string &Path);

} // namespace programs

#endif
