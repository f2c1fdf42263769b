/*===- Polly.h - The C interface ----------------------------------*- C -*-===*/

#ifndef POLLY_C_POLLY_H
#define POLLY_C_POLLY_H

#include "llvm-c/Error.h"
#include "llvm-c/ExternC.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Types.h"
#include <stddef.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* NOLINTBEGIN(readability-identifier-naming) */

/* Generated code calls the host's functions of these types by the symbols that
 * the -polly-host-* flags name. None of them may throw. */

/** Calls Task(Index, Context) once for each Index below Count, in any order and
 * on any threads, and returns when all have. Tasks never wait for each other.
 */
typedef void PollyParallelFor(int64_t Count,
                              void (*Task)(int64_t Index, void *Context),
                              void *Context);
/** How many tasks are worth making. */
typedef int64_t PollyWorkerCount(void);
/** Any alignment will do. If it returns NULL, the original loops run. */
typedef void *PollyAllocate(size_t Bytes);
typedef void PollyFree(void *Memory);

/**
 * Runs LLVM's default pipeline, with Polly in it, on Module.
 *
 * Flags holds Polly's flags, separated by spaces, and may be NULL. -polly is
 * implied. It may also hold one of -O1, -O2 and -O3, which is the default.
 * LLVM's global options are neither read nor changed.
 *
 * Without a Machine, the optimizer assumes that there are no vector registers.
 *
 * Unless Report is NULL, *Report receives the report as JSON, or NULL if the
 * pipeline did not run. Free it with PollyDisposeReport.
 *
 * Returns NULL on success. After bad flags or invalid IR, the module is as it
 * was. Threads may call this at once, for modules of different contexts.
 */
LLVMErrorRef PollyOptimizeModule(LLVMModuleRef Module,
                                 LLVMTargetMachineRef Machine,
                                 const char *Flags, char **Report);

void PollyDisposeReport(char *Report);

/* NOLINTEND(readability-identifier-naming) */

LLVM_C_EXTERN_C_END

#endif
