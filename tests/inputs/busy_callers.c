// Calls `sums` at many sizes from threads, from a signal handler and from forked children.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 64, COLUMNS = 256, THREADS = 4, CALLS = 1500 };
void sums(long n, long m, const double *a, double *c);
static double a[ROWS * COLUMNS];

static void check(long n, long m) {
  double c[COLUMNS] = {0};
  sums(n, m, a, c);
  for (long j = 0; j < m; j++)
    if (c[j] != n) _exit(1);
}

static void *work(void *none) {
  for (long call = 0; call < CALLS; call++) check(ROWS >> call % 3, COLUMNS >> call % 4);
  return none;
}

static void tick(int number) { check(ROWS, COLUMNS); }

int main(void) {
  for (long i = 0; i < ROWS * COLUMNS; i++) a[i] = 1;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, 0);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, 0);
  int status = 0;
  if (fork() == 0) work(0), _exit(0);
  wait(&status);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  return status != 0;
}
