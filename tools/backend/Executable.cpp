#include "tools/backend/Executable.h"

#include "tools/backend/IrEmitter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace backend {

absl::StatusOr<Executable> Executable::compile(const Computation &C,
                                               polly::JitConfig Config) {
  if (!C.status().ok())
    return C.status();
  absl::StatusOr<std::unique_ptr<polly::Jit>> Code =
      polly::Jit::create(std::move(Config));
  if (!Code.ok())
    return Code.status();
  llvm::LLVMContext Context;
  llvm::Module M("computation", Context);
  emitComputation(C, M);
  if (absl::Status Added = (*Code)->addModule(M); !Added.ok())
    return Added;
  absl::StatusOr<void *> Entry = (*Code)->lookup("run");
  if (!Entry.ok())
    return Entry.status();

  Executable Result;
  Result.Code = std::move(*Code);
  Result.Entry = reinterpret_cast<void (*)(void **)>(*Entry);
  for (const Node &N : C.nodes())
    Result.Buffers.emplace_back(N.Result);
  return Result;
}

absl::Status Executable::set(Tensor Parameter, Literal Value) {
  Literal &Buffer = Buffers.at(Parameter);
  if (!(Value.shape() == Buffer.shape()))
    return absl::InvalidArgumentError("expected " + Buffer.shape().str() +
                                      ", not " + Value.shape().str());
  Buffer = std::move(Value);
  return absl::OkStatus();
}

void Executable::run() {
  std::vector<void *> Table;
  Table.reserve(Buffers.size());
  for (Literal &Buffer : Buffers)
    Table.push_back(Buffer.data());
  Entry(Table.data());
}

} // namespace backend
