#include "polly/extract/Library.h"
#include "polly/extract/MathCalls.h"
#include "polly/math/LaneFunctions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly::math {

/// The N of 2.N, or 0.
static Value *glibcRelease(Builder &B) {
  FunctionCallee Query = B.weakExternal("gnu_get_libc_version",
                                        FunctionType::get(B.getPtrTy(), false));
  auto Parse = [&] {
    Value *Text = B.CreateCall(Query);
    auto Digit = [&](int Place) {
      return B.CreateSub(
          B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Text, B.integer(Place))),
          B.getInt8('0'));
    };
    return B.CreateSelect(
        B.CreateICmpEQ(Digit(0), B.getInt8(2)),
        B.CreateAdd(B.CreateMul(Digit(2), B.getInt8(10)), Digit(3)),
        B.getInt8(0));
  };
  return B.valueIf(B.CreateIsNotNull(Query.getCallee()), Parse, B.getInt8(0));
}

/// Whether the address \p Function lies in a loaded libm.so.6. Unlike dladdr,
/// this takes no lock that a library's constructor holds.
Value *LaneFunctions::isGlibcs(Value *Function) {
  Type *Pointer = B.getPtrTy(), *Word = B.getInt64Ty(), *Int = B.getInt32Ty();
  // Offsets in dl_phdr_info and in Elf64_Phdr.
  constexpr int Name = 8, Headers = 16, HeaderCount = 24, Address = 16,
                Bytes = 40, HeaderBytes = 56, Loadable = 1;
  auto Field = [&](Type *T, Value *Record, int Offset) {
    return B.CreateLoad(T, B.CreatePtrAdd(Record, B.integer(Offset)));
  };
  Closure Visit = B.outline(
      "library", Int, {Pointer, Word, Pointer}, [&](ArrayRef<Value *> Formal) {
        Value *Library = Formal[0], *Found = B.local(Int);
        Value *Offset = B.CreateSub(B.CreatePtrToInt(Formal[2], Word),
                                    Field(Word, Library, 0));
        B.CreateStore(B.getInt32(0), Found);
        Value *Match = B.CreateCall(
            B.weakExternal("strstr", FunctionType::get(
                                         Pointer, {Pointer, Pointer}, false)),
            {Field(Pointer, Library, Name),
             B.CreateGlobalString("/libm.so.6", "polly.text")});
        Value *Count =
            B.CreateZExt(Field(B.getInt16Ty(), Library, HeaderCount), Word);
        B.repeat(
            "segment",
            B.CreateSelect(B.CreateIsNull(Match), B.integer(0), Count),
            [&](Value *Number) {
              Value *Header =
                  B.CreatePtrAdd(Field(Pointer, Library, Headers),
                                 B.CreateMul(Number, B.integer(HeaderBytes)));
              Value *IsLoaded =
                  B.CreateICmpEQ(Field(Int, Header, 0), B.getInt32(Loadable));
              Value *Inside = B.CreateSub(Offset, Field(Word, Header, Address));
              B.ifThen(B.CreateAnd(
                           IsLoaded,
                           B.CreateICmpULT(Inside, Field(Word, Header, Bytes))),
                       [&] { B.CreateStore(B.getInt32(1), Found); });
            });
        B.CreateRet(B.CreateLoad(Int, Found));
      });
  FunctionCallee Walk = B.weakExternal(
      "dl_iterate_phdr", FunctionType::get(Int, {Pointer, Pointer}, false));
  return B.valueIf(
      B.CreateIsNotNull(Walk.getCallee()),
      [&] {
        return B.CreateIsNotNull(B.CreateCall(Walk, {Visit.Callee, Function}));
      },
      B.getFalse());
}

static FunctionType *typeOf(Routine Own, Builder &B) {
  Type *T = Own.IsDouble ? B.getDoubleTy() : B.getFloatTy();
  return isOfPair(Own.Function)
             ? FunctionType::get(B.getVoidTy(), {T, B.getPtrTy(), B.getPtrTy()},
                                 false)
             : FunctionType::get(T, SmallVector<Type *, 2>(Own.arity(), T),
                                 false);
}

Value *LaneFunctions::agreesOnProbes(Routine Own, Value *Number,
                                     Value *Function, unsigned Lanes) {
  FunctionType *Signature = typeOf(Own, B);
  Type *T = Signature->getParamType(0),
       *Bits = B.getIntNTy(T->getScalarSizeInBits());
  ArrayRef<double> Probes = probesOf(Own);
  Constant *Contents = ConstantDataArray::get(B.getContext(), Probes);
  auto *Table = new GlobalVariable(
      B.module(), Contents->getType(), /*isConstant=*/true,
      GlobalValue::PrivateLinkage, Contents, "polly.math.probes");
  Table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Value *Agrees = B.local(B.getInt1Ty());
  B.CreateStore(B.getTrue(), Agrees);
  B.loopAtLeastOnce(
      "probe", B.integer(0), B.getInt64(Probes.size() - 1),
      B.integer(Own.arity()), [&](Value *Place) {
        SmallVector<Value *, 3> Scalars, Vectors;
        for (unsigned Next = 0; Next < Own.arity(); ++Next) {
          Value *Cell = B.CreateGEP(B.getDoubleTy(), Table,
                                    B.CreateAdd(Place, B.integer(Next)));
          Scalars.push_back(
              B.CreateFPCast(B.CreateLoad(B.getDoubleTy(), Cell), T));
          Vectors.push_back(B.CreateVectorSplat(Lanes, Scalars.back()));
        }
        if (isOfPair(Own.Function))
          Scalars.append({B.local(T), B.local(T)});
        Value *Theirs = B.CreateCall(Signature, Function, Scalars);
        if (isOfPair(Own.Function))
          Theirs = B.CreateLoad(
              T, Scalars[Own.Function == MathFunction::SineOfPair ? 1 : 2]);
        LaneResults Ours = call(Own, Number, Vectors);
        Value *IsSame = B.CreateICmpEQ(
            B.CreateBitCast(B.CreateExtractElement(Ours.Values, uint64_t(0)),
                            Bits),
            B.CreateBitCast(Theirs, Bits));
        IsSame = B.CreateOr(IsSame, B.CreateIsNotNull(Ours.Missing));
        B.CreateStore(B.CreateAnd(IsSame, B.CreateLoad(B.getInt1Ty(), Agrees)),
                      Agrees);
      });
  return B.CreateLoad(B.getInt1Ty(), Agrees);
}

Value *LaneFunctions::identify(Routine Own, unsigned Lanes) {
  Module &M = B.module();
  std::string Symbol = symbolOf(Own.Function, Own.IsDouble);
  // It holds the number plus one. Threads that race store the same.
  GlobalVariable *State =
      B.zeroedGlobal("polly.math." + Symbol + "." +
                         std::to_string(static_cast<int>(Own.Function)) +
                         (HasFMA ? ".fma" : ""),
                     B.getInt8Ty(), Align(1));
  Closure Check =
      B.outline("check." + Symbol, B.getInt8Ty(), {}, [&](ArrayRef<Value *>) {
        // In code, its address could be that of a stub in the program.
        auto *Address = new GlobalVariable(
            M, B.getPtrTy(), /*isConstant=*/false, GlobalValue::InternalLinkage,
            cast<Constant>(B.external(Symbol, typeOf(Own, B)).getCallee()),
            "polly.math.address");
        Value *Function =
            B.CreateLoad(B.getPtrTy(), Address, /*isVolatile=*/true);
        // XLA's loader has nothing to ask, so there the probes alone decide.
        Value *Release = isXlaModule(M) ? nullptr : glibcRelease(B);
        if (Release && !forwardsMathCalls(M))
          Release = B.CreateSelect(isGlibcs(Function), Release, B.getInt8(0));
        SmallVector<Variant, 2> All = variantsOf(Own, HasFMA);
        Value *Found = B.local(B.getInt8Ty());
        B.CreateStore(B.getInt8(NoVariant + 1), Found);
        B.loopAtLeastOnce(
            "variant", B.integer(1), B.getInt64(All.size()), B.integer(1),
            [&](Value *Counter) {
              Value *Number = B.CreateTrunc(Counter, B.getInt8Ty()),
                    *MayBe = B.getInt1(!Release);
              for (auto [Place, Next] : enumerate(All))
                if (Release)
                  MayBe = B.CreateSelect(
                      B.CreateICmpEQ(Number, B.getInt8(Place + 1)),
                      B.CreateICmpULE(
                          B.CreateSub(Release, B.getInt8(Next.FirstGlibc)),
                          B.getInt8(Next.LastGlibc - Next.FirstGlibc)),
                      MayBe);
              B.ifThen(
                  B.valueIf(
                      MayBe,
                      [&] {
                        return agreesOnProbes(Own, Number, Function, Lanes);
                      },
                      B.getFalse()),
                  [&] {
                    B.CreateStore(B.CreateAdd(Number, B.getInt8(1)), Found);
                  });
            });
        Value *Result = B.CreateLoad(B.getInt8Ty(), Found);
        B.CreateStore(Result, State)->setAtomic(AtomicOrdering::Monotonic);
        B.CreateRet(Result);
      });
  Check.Callee->removeFnAttr(Attribute::Hot);
  Check.Callee->addFnAttr(Attribute::Cold);
  LoadInst *Stored = B.CreateLoad(B.getInt8Ty(), State);
  Stored->setAtomic(AtomicOrdering::Monotonic);
  return B.CreateSub(
      B.valueIf(
          B.CreateIsNull(Stored), [&] { return B.call(Check); }, Stored),
      B.getInt8(1));
}

} // namespace polly::math
