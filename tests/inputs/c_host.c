// Uses the C interface beside an isl of its own. Usage: c_host FILE FLAGS
#include <isl/set.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <polly-c/Polly.h>
#include <stdio.h>

int main(int count, char **arguments) {
  isl_ctx *own = isl_ctx_alloc();
  isl_set *set = isl_set_read_from_str(own, "{ [i] : 0 <= i < 3 }");
  LLVMMemoryBufferRef file;
  LLVMModuleRef module;
  char *message, *report;
  if (count != 3 || LLVMCreateMemoryBufferWithContentsOfFile(arguments[1], &file, &message) ||
      LLVMParseIRInContext(LLVMContextCreate(), file, &module, &message))
    return 2;
  LLVMErrorRef error = PollyOptimizeModule(module, NULL, arguments[2], &report);
  if (error) {
    puts(LLVMGetErrorMessage(error));
    return 1;
  }
  fputs(report, stdout);
  PollyDisposeReport(report);
  return LLVMPrintModuleToFile(module, "optimized.ll", &message) || isl_set_is_empty(set) ? 2 : 0;
}
