#include "python/native/Lines.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polly_jit {

constexpr StringLiteral LinesMetadata = "polly.lines";

void addLocations(Module &M) {
  for (Function &F : M) {
    const MDNode *Table = F.getMetadata(LinesMetadata);
    if (!Table || F.getSubprogram())
      continue;
    DIBuilder Info(M);
    DIFile *File =
        Info.createFile(cast<MDString>(Table->getOperand(0))->getString(), "");
    Info.createCompileUnit(dwarf::DW_LANG_Python, File, "",
                           /*isOptimized=*/true, "", 0, "",
                           DICompileUnit::NoDebug);
    DISubprogram *Scope = Info.createFunction(
        File, F.getName(), "", File, 0,
        Info.createSubroutineType(Info.getOrCreateTypeArray({})), 0,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    F.setSubprogram(Scope);
    StringRef Runs = cast<MDString>(Table->getOperand(1))->getString();
    auto Next = [&] {
      unsigned Number = 0;
      Runs = Runs.ltrim();
      return Runs.consumeInteger(10, Number) ? 0 : Number;
    };
    unsigned Line = 0, Left = 0;
    for (Instruction &I : instructions(F)) {
      if (Left == 0) {
        Line = Next();
        Left = Next();
      }
      --Left;
      I.setDebugLoc(DILocation::get(M.getContext(), Line, 0, Scope));
    }
    Info.finalize();
    F.setMetadata(LinesMetadata, nullptr);
    if (!M.getModuleFlag("Debug Info Version"))
      M.addModuleFlag(Module::Warning, "Debug Info Version",
                      DEBUG_METADATA_VERSION);
  }
}

} // namespace polly_jit
