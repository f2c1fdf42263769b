/* The host may have LLVM's own Polly, whose names are like ours. LLVM's own
   templates stay visible, since analyses are known by their addresses. */
{
  global: llvmGetPassPluginInfo; PollyOptimizeModule; PollyDisposeReport;
  local: *polly*; *Polly*;
};
