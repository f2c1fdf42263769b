//===- LineLinks.h - A plan and its loops, with their source lines --------===//

#ifndef POLLY_DRIVER_LINELINKS_H
#define POLLY_DRIVER_LINELINKS_H

#include "polly/Report.h"
#include "polly/extract/Extract.h"
#include "polly/loopir/IR.h"
#include "polly/model/Schedule.h"

namespace polly {

/// Sets Plan, NewLoops and their lines in \p Account.
void listWithLines(const Scop &S, const Binding &IR, const ScheduleNode &Root,
                   const loopir::Program &Lowered, NestReport &Account);

} // namespace polly

#endif
