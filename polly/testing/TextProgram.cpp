#include "polly/testing/TextProgram.h"

#include "polly/loopir/Interpreter.h"
#include "polly/loopir/Parser.h"
#include "polly/loopir/Printer.h"
#include "polly/loopir/Verifier.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

Program programOf(StringRef Text) {
  Expected<Program> P = parse(Text);
  if (!P) {
    ADD_FAILURE() << toString(P.takeError()) << " in\n" << Text.str();
    return {};
  }
  EXPECT_EQ(verify(*P), "") << Text.str();
  return std::move(*P);
}

void expectSameEffect(const Program &Before, const Program &After,
                      const std::vector<std::vector<int64_t>> &Sizes) {
  ASSERT_EQ(verify(After), "") << print(After);
  bool HasWritten = false;
  for (const std::vector<int64_t> &Own : Sizes) {
    SCOPED_TRACE("at the sizes " + testing::PrintToString(Own));
    auto Run = [&](const Program &P) {
      Expected<Execution> Done = interpret(P, Own);
      if (Done)
        return std::move(*Done);
      ADD_FAILURE() << toString(Done.takeError()) << " in\n" << print(P);
      return Execution();
    };
    Execution Wanted = Run(Before), Found = Run(After);
    ASSERT_TRUE(Found.Written == Wanted.Written) << print(After);
    ASSERT_TRUE(std::includes(Wanted.Touched.begin(), Wanted.Touched.end(),
                              Found.Touched.begin(), Found.Touched.end()))
        << print(After);
    HasWritten |= !Wanted.Written.empty();
  }
  EXPECT_TRUE(HasWritten);
}

} // namespace polly
