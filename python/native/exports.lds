/* The process has other copies of LLVM, which must not see ours. */
{
  global: PollyJit*; pollyGpu*;
  local: *;
};
