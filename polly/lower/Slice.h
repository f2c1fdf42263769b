//===- Slice.h - Instances made of parts of another -------------*- C++ -*-===//

#ifndef POLLY_LOWER_SLICE_H
#define POLLY_LOWER_SLICE_H

#include "polly/loopir/IR.h"

namespace polly {

/// Builds an instance from the instructions of another, as they are needed.
class Slice {
public:
  Slice(const loopir::Instance &Source, std::string Name)
      : Source(Source), Built{std::move(Name), {}, {}, Source.Line},
        Copies(Source.Code.size()) {}

  loopir::ValueId add(loopir::Instr I) { return Built.add(std::move(I)); }
  loopir::ValueId load(loopir::TypeId Element, loopir::Address Place);
  void store(loopir::Address Place, loopir::ValueId Value,
             std::optional<loopir::ValueId> Predicate = {});

  /// Takes \p Own for the source's \p Value.
  void provide(loopir::ValueId Value, loopir::ValueId Own) {
    Copies[numberOf(Value)] = Own;
  }
  /// Copies \p Value, and all that it needs, from the source.
  loopir::ValueId copy(loopir::ValueId Value);

  const loopir::Instance &source() const { return Source; }
  loopir::Instance take() { return std::move(Built); }

private:
  const loopir::Instance &Source;
  loopir::Instance Built;
  std::vector<std::optional<loopir::ValueId>> Copies;
};

} // namespace polly

#endif
