#include "polly/machine/Families.h"

#include "gtest/gtest.h"

namespace polly {
namespace {

TEST(Families, TheFirstMatchingRowCounts) {
  EXPECT_EQ(familyOf("znver3").Level2Kilobytes, 512);
  EXPECT_EQ(familyOf("znver6").Level2Kilobytes, 1024);
  EXPECT_EQ(familyOf("x86-64-v4").Level2Kilobytes, 1024);
  EXPECT_EQ(familyOf("skylake").Level2Kilobytes, 256);
  EXPECT_EQ(familyOf("skylake-avx512").Level2Kilobytes, 1024);
  EXPECT_EQ(familyOf("graniterapids").LoadPorts, 3);
  EXPECT_GT(familyOf("neoverse-v2").VectorPorts,
            familyOf("neoverse-n1").VectorPorts);
}

TEST(Families, AnUnknownProcessorLeavesItsCacheToLLVM) {
  EXPECT_EQ(&familyOf("pentium4"), &familyOf(""));
  EXPECT_EQ(familyOf("").Level2Kilobytes, 0);
}

} // namespace
} // namespace polly
