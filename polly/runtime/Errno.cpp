#include "polly/runtime/Errno.h"

#include "polly/extract/Library.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace polly {

// Accesses to errno are volatile, since LLVM takes some calls to leave it
// alone.
static Value *exchangeWithZero(Builder &B, Value *Errno) {
  Value *Old = B.CreateLoad(B.getInt32Ty(), Errno, /*isVolatile=*/true);
  B.CreateStore(B.getInt32(0), Errno, /*isVolatile=*/true);
  return Old;
}

RankedErrno::RankedErrno(Builder &B, unsigned Digits)
    : B(B), Digits(Digits),
      Errno(B.callExternal(errnoFunction(B.module()), B.getPtrTy(), {})),
      Record(B.local(B.getInt64Ty(), Digits + 1)) {
  for (unsigned Number : seq(Digits))
    B.CreateStore(B.integer(-1), word(Number));
  B.CreateStore(exchangeWithZero(B, Errno), word(Digits));
  Update = B.outline(
      "errno", B.getVoidTy(), SmallVector<Type *>(Digits, B.getInt64Ty()),
      [&](ArrayRef<Value *> Rank) {
        Value *Error = exchangeWithZero(B, Errno), *IsHighest = B.getTrue();
        for (unsigned Number : reverse(seq(Digits))) {
          Value *Known = B.CreateLoad(B.getInt64Ty(), word(Number));
          IsHighest =
              B.CreateSelect(B.CreateICmpEQ(Rank[Number], Known), IsHighest,
                             B.CreateICmpSGT(Rank[Number], Known));
        }
        B.ifThen(IsHighest, [&] {
          for (unsigned Number : seq(Digits))
            B.CreateStore(Rank[Number], word(Number));
          B.CreateStore(Error, word(Digits));
        });
        B.CreateRetVoid();
      });
}

Value *RankedErrno::word(unsigned Number) {
  return B.CreateConstGEP1_64(B.getInt64Ty(), Record, Number);
}

Value *RankedErrno::noteCall(function_ref<SmallVector<Value *>()> Rank) {
  Value *HasFailed = B.CreateIsNotNull(
      B.CreateLoad(B.getInt32Ty(), Errno, /*isVolatile=*/true));
  B.ifUnlikely(HasFailed, [&] {
    SmallVector<Value *> Own = Rank();
    Own.resize(Digits, B.integer(0));
    B.call(Update, Own);
  });
  return HasFailed;
}

void RankedErrno::finish() {
  Value *Error = B.CreateLoad(B.getInt32Ty(), word(Digits));
  B.CreateStore(Error, Errno, /*isVolatile=*/true);
}

} // namespace polly
