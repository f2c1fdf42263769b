// Usage: driver REFERENCE.so OPTIMIZED.so. Reads a trial of trials.py from each line, runs it in a process of its own,
// and prints FAST RUNS|LAST STAGE|RESULT for it. The result is "same", "skipped" or what went wrong.
//
// Arrays have no end. A page appears when the reference reads it, and becomes writable when the reference writes it.
// The optimized kernel gets the same pages with the same rights, so it faults in any gap.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { DATA, TABLE, LIST };
enum { ENTRIES = 32, NUMBERS = 5, MOST_ARRAYS = 512, MOST_PAGES = 1 << 15, STACK = 1 << 20, DIRTY = 48 << 10 };
enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
// Each array lies in the middle of an area of its own, unless it overlaps another.
#define AREA (1L << 28)

typedef void Kernel(const long *numbers, void *const *arrays);

static long kernel, seed, numbers[NUMBERS], zeros, specials, needs_finite, keeps_errno, small_stack, dirt, count;
static struct { long role, bytes, is_float, area, offset; } arrays[MOST_ARRAYS];
static void *starts[MOST_ARRAYS];

static long page_bytes, page_count;
static char *areas, *stack, *copies;
static struct { char *start; int is_written; } pages[MOST_PAGES];

// The parent reads this when the trial has ended, however it did.
static struct { long fast_runs; char stage[32], problem[96]; } *outcome;
static long *fast_runs;
static int in_reference;

static char *initial(long page) { return copies + 2 * page * page_bytes; }
static char *expected(long page) { return initial(page) + page_bytes; }

static _Noreturn void finish(const char *problem) {
  if (fast_runs) outcome->fast_runs = *fast_runs;
  strcpy(outcome->problem, problem);
  _exit(0);
}

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

static void fill(char *page) {
  static const double unusual[] = {NAN, NAN, INFINITY, -INFINITY, -0.0, 1e-40};
  long area = (page - areas) / AREA, bytes = arrays[area].bytes;
  // Some trials have infinities and no NaN, which would hide what they do.
  int first_unusual = seed % 3 ? 0 : 2;
  for (char *at = page; at < page + page_bytes; at += bytes) {
    uint64_t random = mix((at - areas) + (seed << 40) + seed), integer = random >> 32;
    int is_zero = random % 1000 < zeros;
    if (arrays[area].is_float) {
      double value = is_zero ? 0 : (1 + integer % 1021) / 700.0 * (seed & 8 && integer >> 30 == 0 ? -1 : 1);
      if (999 - random % 1000 < specials) value = unusual[first_unusual + integer % (6 - first_unusual)];
      if (bytes == 4) *(float *)at = value;
      else *(double *)at = value;
      continue;
    }
    if (arrays[area].role != DATA) integer = integer % 4 ? ENTRIES - 1 - integer / 4 % 16 : 1 + integer / 4 % 16;
    if (is_zero) integer = 0;
    if (arrays[area].role == LIST && at == (char *)starts[area] + numbers[1] * bytes) integer = -1;
    if (bytes == 1) *(uint8_t *)at = integer;
    else if (bytes == 2) *(uint16_t *)at = integer;
    else if (bytes == 4) *(uint32_t *)at = integer;
    else *(uint64_t *)at = integer;
  }
}

static void on_fault(int number, siginfo_t *info, void *context) {
  char *at = info->si_addr, *start = at - (uintptr_t)at % page_bytes, problem[96];
  if (at < areas || at >= areas + count * AREA) finish("segmentation fault");
  long area = (at - areas) / AREA, page = page_count - 1;
  while (page >= 0 && pages[page].start != start) page--;
  if (!in_reference) {
    sprintf(problem, "%s: array %ld, byte %ld", page < 0 ? "access to a gap" : "write to a page that is only read", area,
            at - (char *)starts[area]);
    finish(problem);
  }
  if (page_count == MOST_PAGES || mprotect(start, page_bytes, PROT_READ | PROT_WRITE)) finish("too many pages");
  if (page >= 0) {
    pages[page].is_written = 1;
    return;
  }
  fill(start);
  memcpy(initial(page_count), start, page_bytes);
  pages[page_count++].start = start;
  mprotect(start, page_bytes, PROT_READ);
}

static void on_signal(int number) { finish(number == SIGPROF || number == SIGALRM ? "hang" : strsignal(number)); }

static struct { Kernel *function; int traps, raised, error; } call;

static void enter(void) {
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(call.traps);
  errno = EINTR;
  call.function(numbers, starts);
  call.error = errno;
  fedisableexcept(FE_ALL_EXCEPT);
  call.raised = fetestexcept(TRAPS);
}

// Calls the function on a dirty stack of the given size, below which nothing is mapped.
static void run(const char *stage, Kernel *function, long room, int traps) {
  strcpy(outcome->stage, stage);
  long dirty = room < DIRTY ? room : DIRTY;
  memset(stack + room - dirty, dirt, dirty);
  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = room};
  callee.uc_link = &caller;
  call.function = function;
  call.traps = traps;
  makecontext(&callee, enter, 0);
  swapcontext(&caller, &callee);
}

static int is_nan(const char *at, long bytes) { return bytes == 4 ? isnan(*(float *)at) : isnan(*(double *)at); }

static void compare(long page) {
  char *start = pages[page].start, problem[96];
  if (!memcmp(start, expected(page), page_bytes)) return;
  long area = (start - areas) / AREA, bytes = arrays[area].bytes;
  for (long at = 0; at < page_bytes; at += bytes) {
    char *ours = start + at, *theirs = expected(page) + at;
    if (!memcmp(ours, theirs, bytes) || (arrays[area].is_float && is_nan(ours, bytes) && is_nan(theirs, bytes))) continue;
    uint64_t got = 0, wanted = 0;
    memcpy(&got, ours, bytes);
    memcpy(&wanted, theirs, bytes);
    sprintf(problem, "wrong value: array %ld, element %ld is %#lx, not %#lx", area, (ours - (char *)starts[area]) / bytes, got,
            wanted);
    finish(problem);
  }
}

static void check(const char *stage, Kernel *function, long room, int traps, int error) {
  for (long page = 0; page < page_count; page++)
    if (pages[page].is_written) memcpy(pages[page].start, initial(page), page_bytes);
  run(stage, function, room, traps);
  for (long page = 0; page < page_count; page++)
    if (pages[page].is_written) compare(page);
  if (keeps_errno && call.error != error) finish("wrong errno");
}

static _Noreturn void run_trial(Kernel *reference, Kernel *optimized) {
  // A trial takes milliseconds. The clock on the wall is for deadlocks.
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 5}, NULL);
  alarm(120);
  in_reference = 1;
  run("reference", reference, STACK, 0);
  in_reference = 0;
  int raised = call.raised, error = call.error;
  // The kernel computed a NaN or an infinity, which it had promised not to.
  if (needs_finite && raised) finish("skipped");
  for (long page = 0; page < page_count; page++)
    if (pages[page].is_written) memcpy(expected(page), pages[page].start, page_bytes);
  check("ordinary run", optimized, STACK, 0, error);
  if (small_stack) check("small stack", optimized, small_stack, 0, error);
  if (raised != TRAPS) check("traps on", optimized, STACK, TRAPS & ~raised, error);
  finish("same");
}

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "driver: %s\n", message);
  exit(2);
}

static long next(void) {
  long value;
  if (scanf("%ld", &value) != 1) fail("a trial is cut short");
  return value;
}

static void read_trial(void) {
  seed = next();
  for (int i = 0; i < NUMBERS; i++) numbers[i] = next();
  zeros = next(), specials = next(), needs_finite = next(), keeps_errno = next();
  small_stack = next(), dirt = next(), count = next();
  if (count > MOST_ARRAYS) fail("too many arrays");
  for (int i = 0; i < count; i++) {
    arrays[i].role = next(), arrays[i].bytes = next(), arrays[i].is_float = next();
    arrays[i].area = next(), arrays[i].offset = next();
    starts[i] = areas + arrays[i].area * AREA + AREA / 2 + arrays[i].offset;
  }
}

static void *map(long bytes, int rights, int sharing) {
  void *start = mmap(NULL, bytes, rights, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail(strerror(errno));
  return start;
}

static void *found(void *symbol) {
  if (!symbol) fail(dlerror());
  return symbol;
}

int main(int word_count, char **words) {
  if (word_count != 3) fail("usage: driver REFERENCE.so OPTIMIZED.so");
  void *reference = found(dlopen(words[1], RTLD_NOW)), *optimized = found(dlopen(words[2], RTLD_NOW));
  fast_runs = dlsym(optimized, "polly_fast_runs");
  page_bytes = getpagesize();
  areas = map(MOST_ARRAYS * AREA, PROT_NONE, MAP_PRIVATE);
  copies = map(2 * MOST_PAGES * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  outcome = map(sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED);
  stack = (char *)map(2 * STACK, PROT_NONE, MAP_PRIVATE) + STACK;
  mprotect(stack, STACK, PROT_READ | PROT_WRITE);
  sigaltstack(&(stack_t){.ss_sp = map(STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE), .ss_size = STACK}, NULL);

  while (scanf("%ld", &kernel) == 1) {
    read_trial();
    char name[32];
    sprintf(name, "run_%ld", kernel);
    Kernel *before = found(dlsym(reference, name)), *after = found(dlsym(optimized, name));
    memset(outcome, 0, sizeof *outcome);
    pid_t child = fork();
    if (child < 0) fail(strerror(errno));
    if (child == 0) {
      sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
      for (const int *number = (const int[]){SIGFPE, SIGILL, SIGBUS, SIGABRT, SIGPROF, SIGALRM, 0}; *number; number++)
        sigaction(*number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
      run_trial(before, after);
    }
    waitpid(child, NULL, 0);
    printf("%ld|%s|%s\n", outcome->fast_runs, outcome->stage, *outcome->problem ? outcome->problem : "killed");
  }
}
