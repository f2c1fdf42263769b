// The JIT's contracts: constructors, destructors, lookups and errors.

#include "polly/jit/Jit.h"
#include "llvm/Support/FormatVariadic.h"
#include "gmock/gmock.h"
#include <mutex>
#include <thread>

namespace polly {

namespace {

using testing::HasSubstr;

std::string Events;
std::mutex EventsLock;

void note(int Letter) {
  std::scoped_lock Guard(EventsLock);
  Events += static_cast<char>(Letter);
}

/// A function that notes \p Letter, after \p More.
std::string noting(const std::string &Name, char Letter,
                   const std::string &More = "") {
  return llvm::formatv("define internal void @{0}() {{ {1}\n call void "
                       "inttoptr (i64 {2} to ptr)(i32 {3})\n ret void }\n",
                       Name, More, reinterpret_cast<uintptr_t>(&note),
                       static_cast<int>(Letter));
}

/// \p List is "ctors" or "dtors".
std::string listed(const std::string &List, int Priority, char Letter,
                   const std::string &More = "") {
  return llvm::formatv(
             "@llvm.global_{0} = appending global [1 x {{ i32, ptr, ptr }] "
             "[{{ i32, ptr, ptr } {{ i32 {1}, ptr @{0}, ptr null }]\n",
             List, Priority)
             .str() +
         noting(List, Letter, More);
}

class Orc : public testing::Test {
protected:
  Orc() { Events.clear(); }
  void add(const std::string &IR) {
    ASSERT_EQ(Code->addIR(IR), absl::OkStatus());
  }
  std::unique_ptr<Jit> Code = *Jit::create({});
};

TEST_F(Orc, ConstructorsAndDestructorsRunByPriorityAcrossModules) {
  add(listed("ctors", 300, 'c') + listed("dtors", 300, 'x'));
  add(listed("ctors", 101, 'a') + listed("dtors", 101, 'z'));
  add("declare i32 @atexit(ptr)\n" + noting("handler", 'w') +
      listed("ctors", 200, 'b', "call i32 @atexit(ptr @handler)"));
  add(listed("dtors", 200, 'y'));
  EXPECT_EQ(Code->runConstructors(), absl::OkStatus());
  EXPECT_EQ(Code->runConstructors(), absl::OkStatus());
  EXPECT_EQ(Events, "abc");
  Code.reset();
  EXPECT_EQ(Events, "abcwxyz");
}

TEST_F(Orc, AModuleThatDoesNotLinkWaitsWhileTheOthersRun) {
  add("declare void @later()\n" +
      listed("ctors", 1, 'a', "call void @later()"));
  add(listed("ctors", 2, 'b'));
  EXPECT_THAT(std::string(Code->runConstructors().message()),
              HasSubstr("later"));
  EXPECT_EQ(Events, "b");
  add("define void @later() { ret void }");
  EXPECT_EQ(Code->runConstructors(), absl::OkStatus());
  EXPECT_EQ(Events, "ba");
}

TEST_F(Orc, NoThreadReturnsBeforeTheConstructorsHaveRun) {
  add("declare i32 @usleep(i32)\n" +
      listed("ctors", 1, 'a', "call i32 @usleep(i32 50000)"));
  auto Construct = [&] {
    EXPECT_EQ(Code->runConstructors(), absl::OkStatus());
    note('.');
  };
  std::thread Other(Construct);
  Construct();
  Other.join();
  EXPECT_EQ(Events, "a..");
}

std::string calling(const std::string &Caller, const std::string &Callee) {
  return llvm::formatv("declare i32 @{1}()\n define i32 @{0}() {{ %x = call "
                       "i32 @{1}()\n ret i32 %x }",
                       Caller, Callee);
}

TEST_F(Orc, AnEarlyLookupDoesNotFailForGood) {
  add(calling("first", "second"));
  add(calling("second", "third"));
  EXPECT_THAT(std::string(Code->lookup("first").status().message()),
              HasSubstr("third"));
  add("define i32 @third() { ret i32 7 }");
  ASSERT_EQ(Code->lookup("first").status(), absl::OkStatus());
  EXPECT_EQ(reinterpret_cast<int (*)()>(*Code->lookup("first"))(), 7);
}

TEST_F(Orc, EachLookupGetsItsOwnError) {
  auto Fail = [&](const std::string &Own, const std::string &Other) {
    for (int Round = 0; Round < 20; ++Round) {
      std::string Name = "f" + Own.substr(0, 1) + std::to_string(Round);
      add(calling(Name, Own));
      EXPECT_THAT(
          std::string(Code->lookup(Name).status().message()),
          testing::AllOf(HasSubstr(Own), testing::Not(HasSubstr(Other))));
    }
  };
  std::thread Other(Fail, "apples", "pears");
  Fail("pears", "apples");
  Other.join();
}

TEST_F(Orc, AnIntrinsicThatTheProcessorLacksIsAnError) {
  EXPECT_THAT(
      std::string(
          Code->addIR(calling("f", "llvm.nvvm.read.ptx.sreg.tid.x")).message()),
      HasSubstr("llvm.nvvm.read.ptx.sreg.tid.x"));
#ifdef __x86_64__
  const std::string Checksum =
      "define i32 @sum(i32 %x) { %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 "
      "0, i32 %x)\n ret i32 %y }";
  JitConfig Old;
  Old.Processor = "x86-64";
  EXPECT_THAT(std::string((*Jit::create(Old))->addIR(Checksum).message()),
              HasSubstr("'x86-64' lacks"));
  add(Checksum);
  EXPECT_EQ(reinterpret_cast<unsigned (*)(unsigned)>(*Code->lookup("sum"))(1),
            0xdd45aab8);
#endif
}

} // namespace

} // namespace polly
