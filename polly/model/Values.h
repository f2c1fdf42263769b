//===- Values.h - What the model and the loop IR share ----------*- C++ -*-===//

#ifndef POLLY_MODEL_VALUES_H
#define POLLY_MODEL_VALUES_H

#include <cstdint>
#include <string>

namespace polly {

constexpr unsigned NoIndex = ~0U;

/// The guard keeps every size below this, so that bounds cannot overflow.
constexpr int64_t ParameterLimit = int64_t(1) << 40;

/// Loads whose stride is up to this many elements become whole vectors and
/// shuffles, in LLVM's vectorizer and here.
constexpr int WidestInterleave = 4;

/// Neighbouring fields of an element are moved together, up to so many and so
/// many bytes.
constexpr unsigned MostFields = 4, MostFieldBytes = 16;

/// Records that follow each other are moved as whole vectors if all of their
/// fields are, up to so many.
constexpr unsigned MostRecordFields = 8;

/// An estimate of work takes no factor above this, so that it cannot overflow.
constexpr int64_t WorkCap = 1 << 20;

struct ValueType {
  std::string Name;
  unsigned Bytes = 0;
  /// Whether it is an integer or a float that fills its bytes.
  bool IsPlainNumber = false;
};

constexpr unsigned BooleanType = 0;

} // namespace polly

#endif
