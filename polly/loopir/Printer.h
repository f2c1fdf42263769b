//===- Printer.h - The loop IR as text --------------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_PRINTER_H
#define POLLY_LOOPIR_PRINTER_H

#include "polly/loopir/IR.h"
#include <map>

namespace polly::loopir {

/// The text that parse() reads back.
std::string print(Program P);

/// Names for the variables in scope, each an identifier that hides no other.
class VariableNames {
public:
  explicit VariableNames(const Program &P) : P(&P) {}

  const std::string &declare(VarId Variable);
  /// Takes \p Name as it is.
  void assign(VarId Variable, std::string Name);
  std::string text(const Expr &E) const;

private:
  const Program *P;
  std::map<unsigned, std::string> Names;
};

} // namespace polly::loopir

#endif
