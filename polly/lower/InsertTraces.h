//===- InsertTraces.h - Printing instances and accesses ---------*- C++ -*-===//
//
//   %0 = load double a[i]   =>   trace i1 "Stmt0" at(i)
//                                %1 = load double a[i]
//                                trace i1 "  load a" at(i) of(%1)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_INSERTTRACES_H
#define POLLY_LOWER_INSERTTRACES_H

#include "polly/Options.h"
#include "polly/loopir/IR.h"

namespace polly {

/// Does what -polly-codegen-trace-stmts and -polly-codegen-add-debug-printing
/// ask.
void insertTraces(loopir::Program &P, const Options &Opts);

} // namespace polly

#endif
