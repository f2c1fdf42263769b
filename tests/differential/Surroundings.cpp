#include "tests/differential/Surroundings.h"

#include "llvm/Support/FormatVariadic.h"

namespace differential {

namespace {
/// An expression in a and b, which are small integers, and x and y, which are
/// between 0 and 1. It is defined for all of them, and sets no errno.
struct Operation {
  const char *Declaration, *Use;
};
} // namespace

#define INTEGERS(Name)                                                         \
  {"int " #Name "_(int, int) __asm__(\"llvm." #Name ".i32\");", #Name "_(a, "  \
                                                                      "b)"}
#define INTEGER(Name)                                                          \
  {"int " #Name "_(int) __asm__(\"llvm." #Name ".i32\");", #Name "_(a) % 999"}
#define FLOAT(Name)                                                            \
  {"double " #Name "_(double) __asm__(\"llvm." #Name ".f64\");",               \
   #Name "_(x) * 9"}
#define FLOATS(Name)                                                           \
  {"double " #Name "_(double, double) __asm__(\"llvm." #Name ".f64\");",       \
   #Name "_(x, y) * 9"}

/// With the kernels' own arithmetic, these reach each row of the table of
/// operations that C can spell.
const Operation Operations[] = {
    INTEGERS(smin),
    INTEGERS(smax),
    INTEGERS(umin),
    INTEGERS(umax),
    INTEGER(ctpop),
    INTEGER(bswap),
    INTEGER(bitreverse),
    FLOAT(fabs),
    FLOAT(floor),
    FLOAT(ceil),
    FLOAT(trunc),
    FLOAT(rint),
    FLOAT(nearbyint),
    FLOAT(round),
    FLOAT(roundeven),
    FLOAT(sqrt),
    FLOAT(exp),
    FLOAT(exp2),
    FLOAT(exp10),
    FLOAT(log),
    FLOAT(log2),
    FLOAT(log10),
    FLOAT(sin),
    FLOAT(cos),
    FLOAT(tan),
    FLOAT(asin),
    FLOAT(acos),
    FLOAT(atan),
    FLOAT(sinh),
    FLOAT(cosh),
    FLOAT(tanh),
    FLOAT(canonicalize),
    FLOATS(minnum),
    FLOATS(maxnum),
    FLOATS(minimum),
    FLOATS(maximum),
    FLOATS(minimumnum),
    FLOATS(maximumnum),
    FLOATS(copysign),
    FLOATS(pow),
    FLOATS(atan2),
    {"int scmp_(int, int) __asm__(\"llvm.scmp.i32.i32\");", "scmp_(a, b)"},
    {"signed char ucmp_(long, long) __asm__(\"llvm.ucmp.i8.i64\");",
     "ucmp_(a, b)"},
    {"int to_int(double) __asm__(\"llvm.fptosi.sat.i32.f64\");",
     "to_int(x * a)"},
    {"unsigned to_unsigned(double) __asm__(\"llvm.fptoui.sat.i32.f64\");",
     "to_unsigned(x * a)"},
    {"short sshl(short, short) __asm__(\"llvm.sshl.sat.i16\");",
     "sshl(a, b & 7)"},
    {"short ushl(short, short) __asm__(\"llvm.ushl.sat.i16\");",
     "ushl(a, b & 7)"},
    {"int fixed(int, int, int) __asm__(\"llvm.smul.fix.sat.i32\");",
     "fixed(a & 99, b, 2)"},
    {"long to_long(double) __asm__(\"llvm.lround.i64.f64\");",
     "to_long(x * a)"},
    {"long to_even(double) __asm__(\"llvm.lrint.i64.f64\");", "to_even(x * a)"},
    {"double scaled(double, int) __asm__(\"llvm.ldexp.f64.i32\");",
     "scaled(x, a & 7)"},
    {"double fused(double, double, double) __asm__(\"llvm.fma.f64\");",
     "fused(x, y, a)"},
    {"", "(a > b) - (a < b)"},
    {"", "a / (b | 1) + a % (b | 1)"},
    {"", "(unsigned)a / (b | 1) % 99 + (unsigned)a % ((b & 63) | 1)"},
    {"", "a / 7 + (unsigned)a % 10"},
    {"", "((a & 255) << (b & 3)) + (a >> (b & 3)) + ((unsigned)a >> 20)"},
    {"", "__builtin_abs(a) + __builtin_clz(a | 1) + __builtin_ctz(b | 64)"},
    {"", "__builtin_rotateleft8(a, b) + __builtin_rotateright16(a, b)"},
    {"", "__builtin_elementwise_add_sat(a, b) + "
         "__builtin_elementwise_sub_sat(a, b)"},
    {"", "__builtin_elementwise_sub_sat((unsigned)a, (unsigned)b) % 99 + "
         "__builtin_elementwise_add_sat((unsigned)a, 9u) % 9"},
    {"", "__builtin_powi(2.0, a & 3) + __builtin_isnormal(x)"},
    {"",
     "(float)x / (float)y + (unsigned)(-x + 9) + (double)(unsigned)(a & 99)"},
    {"", "__builtin_expect(a, 1) + (__builtin_bit_cast(long, x) & 63)"},
    // Calls with each effect on memory.
    {"__attribute__((const, noinline)) int touches_none(int a) { return 1u * a "
     "* a "
     "% 13; }",
     "touches_none(a)"},
    {"__attribute__((pure, noinline)) int reads_global(int a) { return "
     "weak_table[a & 63]; }",
     "reads_global(a)"},
    {"__attribute__((noinline)) int writes_argument(int *p, int a) { return *p "
     "= *p * 3 % 11 + (a & 3); }",
     "writes_argument(state, a)"},
    {"double log(double), exp(double), fmod(double, double);",
     "integer(log(a - 0.5))"},
    {"", "integer(exp(a * 9.5)) + fmod(a, y)"},
    // Values that depend on the thread or on the frame.
    {"__attribute__((const)) unsigned long pthread_self(void);",
     "a + (pthread_self() == self)"},
    {"", "thread_table[a & 63]"},
    {"", "thread_table[5] + weak_table[a & 63]"},
    {"__attribute__((const, noinline)) int *own_table(int a) { return "
     "thread_table + (a & 63); }",
     "*own_table(a)"},
    {"", "a + (__builtin_return_address(0) == caller)"},
    {"extern int absent[64] __attribute__((weak));",
     "absent ? absent[a & 63] : b"},
};

std::string surroundingsPrelude() {
  std::string Text = R"(
_Thread_local int thread_table[64];
__attribute__((weak)) int weak_table[64] = {3, 1, 4, 1, 5, 9, 2, 6};
#define INLINE static inline __attribute__((always_inline))
INLINE int integer(double x) { return x > -1e4 && x < 1e4 ? (int)(x * 8) : 7; }
INLINE double fraction(int a) { return (a & 15) / 20.0 + 0.1; }
__attribute__((noinline)) static void fill(int *to, int count, int first) {
  for (volatile int i = 0; i < count; i++) to[i] = first + i;
}
__attribute__((const, noinline)) double decayed_max(double peak, double x) { return ((int)peak * 3 + (int)x) % 101; }
)";
  for (const Operation &Op : Operations)
    Text += Op.Declaration + std::string(*Op.Declaration ? "\n" : "");
  return Text;
}

std::string nameClashes(Dice &Random) {
  std::string Text;
  if (Random.chance(10))
    Text += "__attribute__((used)) static long " +
            Random.word({"free", "malloc"}) + ";\n";
  if (Random.chance(30))
    for (const char *Stub : {"thread_num(void) { return 0; }\n",
                             "num_threads(void) { return 1; }\n"})
      Text += std::string("__attribute__((used)) static int omp_get_") + Stub;
  return Text;
}

Surroundings::Surroundings(uint64_t Seed, bool IsWide)
    : Random(~Seed), Percent(IsWide ? Random.pick<long>({5, 15, 30}) : 0),
      IsWide(IsWide) {}

std::string Surroundings::attributes() {
  if (!IsWide || Random.chance(70))
    return "";
  return "__attribute__((" +
         Random.word({"hot", "noinline", "speculative_load_hardening",
                      "no_stack_protector", "no_builtin(\"malloc\")",
                      "zero_call_used_regs(\"used-gpr\")", "aligned(64)"}) +
         ")) ";
}

std::string Surroundings::prologue() const {
  if (!IsWide)
    return "";
  return "void *volatile first_caller = __builtin_return_address(0); void "
         "*caller = first_caller;\n"
         "  volatile unsigned long first_self = pthread_self(); unsigned long "
         "self = first_self;\n"
         "  int state[1] = {1}, *Error = S->Error; fill(thread_table, 64, n0);";
}

std::string Surroundings::beforeLoop(bool AtTopLevel) {
  std::string Text;
  if (IsWide && AtTopLevel && Random.chance(25))
    Text = "int local" + std::to_string(Locals++) + "[16];\n";
  if (IsWide && Random.chance(2))
    Text += "#pragma clang loop " +
            Random.word({"vectorize", "unroll", "distribute"}) + "(disable)\n";
  return Text;
}

std::string Surroundings::epilogue() const {
  std::string Text;
  for (unsigned Number = 0; Number < Locals; ++Number)
    Text += llvm::formatv("  if (n0 > 3) {{ int later[16]; fill(local{0}, 16, "
                          "1); fill(later, 16, 30); "
                          "Results[14] += local{0}[3] + later[4]; }\n",
                          Number);
  return Text;
}

std::string Surroundings::operand(const std::string &Value) {
  if (!Random.chance(Percent))
    return Value;
  // The last ones are each a kind of their own.
  constexpr long Count = std::size(Operations), Special = 11;
  long Choice =
      Random.between(Random.chance(25) ? Count - Special : 0, Count - 1);
  return "(T)(long)({ int a = integer(" + Value +
         "), b = (a & 255) * 5 % 23 - 7; double x = fraction(a), y = "
         "fraction(b); " +
         Operations[Choice].Use + "; })";
}

} // namespace differential
