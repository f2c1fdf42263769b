//===- Excerpt.h - A region in a module of its own --------------*- C++ -*-===//

#ifndef POLLY_PREVIEW_EXCERPT_H
#define POLLY_PREVIEW_EXCERPT_H

#include "polly/extract/Binding.h"
#include "polly/extract/prepare/Region.h"

namespace polly {

constexpr const char *ExcerptName = "polly.excerpt";
/// The loop property for the number of a loop in the model.
constexpr const char *NumberProperty = "polly.loop.number";

/// Bitcode with one function, which runs \p R on opaque values. It keeps what
/// alias analysis knows of the arrays.
std::string excerptOf(const Region &R, const Binding &IR);

} // namespace polly

#endif
