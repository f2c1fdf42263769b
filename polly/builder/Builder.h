//===- Builder.h - Structured control flow and outlining --------*- C++ -*-===//

#ifndef POLLY_BUILDER_BUILDER_H
#define POLLY_BUILDER_BUILDER_H

#include "polly/extract/LLVMVersions.h"
#include "polly/loopir/IR.h"
#include "llvm/IR/IRBuilder.h"

namespace polly {

using loopir::LoopHint;

/// A function, and the values of its parent that it takes after its own
/// arguments.
struct Closure {
  llvm::Function *Callee = nullptr;
  llvm::SmallVector<llvm::Value *> Captured;
};

/// An IRBuilder whose blocks are named `polly.*`. Counters are 64 bits wide.
class Builder : public llvm::IRBuilder<> {
public:
  /// New functions take their attributes from \p Host, and belong to the source
  /// line \p Start.
  explicit Builder(llvm::Function &Host,
                   const llvm::DILocation *Start = nullptr)
      : IRBuilder(scopeForBuilder(*Host.getParent())), Host(Host),
        Start(Start) {}

  llvm::Module &module() const { return *Host.getParent(); }
  llvm::BasicBlock *addBlock(const llvm::Twine &Name);
  llvm::Value *integer(int64_t Value) { return getInt64(Value); }
  llvm::Value *min(llvm::Value *A, llvm::Value *B);
  llvm::Value *max(llvm::Value *A, llvm::Value *B);
  /// For a positive \p Divisor, and a \p Dividend that is not negative.
  llvm::Value *ceilDiv(llvm::Value *Dividend, llvm::Value *Divisor);
  /// Any address will do.
  void prefetch(llvm::Value *Pointer);
  /// Stack memory of the current function.
  llvm::AllocaInst *local(llvm::Type *T, unsigned Count = 1);

  void ifThen(llvm::Value *Condition, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else = {});
  /// Keeps \p Then from costing the code around it its registers.
  void ifUnlikely(llvm::Value *Condition, llvm::function_ref<void()> Then);
  /// The same for the branch that ends \p Fork.
  void markUnlikely(llvm::BasicBlock *Fork);
  /// The value of \p Then if \p Condition holds, and otherwise \p Else.
  llvm::Value *valueIf(llvm::Value *Condition,
                       llvm::function_ref<llvm::Value *()> Then,
                       llvm::Value *Else);
  /// Counts from \p First by the positive \p Step while at most \p Last.
  void loop(const llvm::Twine &Name, llvm::Value *First, llvm::Value *Last,
            llvm::Value *Step, llvm::function_ref<void(llvm::Value *)> Body,
            LoopHint Hint = LoopHint::Final);
  /// The same, for a \p First that is known to be at most \p Last.
  void loopAtLeastOnce(const llvm::Twine &Name, llvm::Value *First,
                       llvm::Value *Last, llvm::Value *Step,
                       llvm::function_ref<void(llvm::Value *)> Body,
                       LoopHint Hint = LoopHint::Final);
  /// Counts from 0 while below \p Count.
  void repeat(const llvm::Twine &Name, llvm::Value *Count,
              llvm::function_ref<void(llvm::Value *)> Body,
              LoopHint Hint = LoopHint::Final);

  /// Tells LLVM what it may still do to the loop that \p Latch closes.
  void annotate(llvm::Instruction *Latch, LoopHint Hint);

  void loopWhile(const llvm::Twine &Name,
                 llvm::function_ref<llvm::Value *()> Condition,
                 llvm::function_ref<void()> Body);

  /// Builds a function whose \p Body may use the values of the current one, and
  /// must end with a return.
  Closure outline(const llvm::Twine &Name, llvm::Type *Result,
                  llvm::ArrayRef<llvm::Type *> Parameters,
                  llvm::function_ref<void(llvm::ArrayRef<llvm::Value *>)> Body);
  /// Drops the function that was just outlined, if an earlier one is the same.
  Closure reuseTwin(Closure Latest);
  llvm::CallInst *call(const Closure &C,
                       llvm::ArrayRef<llvm::Value *> Arguments = {});
  /// Calls a function of the C library or of the OpenMP runtime.
  llvm::CallInst *callExternal(llvm::StringRef Name, llvm::Type *Result,
                               llvm::ArrayRef<llvm::Value *> Arguments);
  llvm::FunctionCallee external(llvm::StringRef Name, llvm::FunctionType *Type);
  /// One that asks nothing new of the program: it is null if there is none.
  llvm::FunctionCallee weakExternal(llvm::StringRef Name,
                                    llvm::FunctionType *Type);
  /// The module's own variable of that name.
  llvm::GlobalVariable *zeroedGlobal(llvm::StringRef Name, llvm::Type *T,
                                     llvm::Align Alignment);
  /// Undoes what the library calls in \p Body do to errno.
  void keepingErrno(llvm::function_ref<void()> Body);

  /// Callees come before their callers.
  std::vector<llvm::Function *> Functions;

private:
  llvm::Function *addFunction(const llvm::Twine &Name,
                              llvm::FunctionType *Type);

  llvm::Function &Host;
  const llvm::DILocation *Start;
};

/// The one of \p Others that has the same code as \p F, or null.
llvm::Function *findTwin(const llvm::Function &F,
                         llvm::ArrayRef<llvm::Function *> Others);

} // namespace polly

#endif
