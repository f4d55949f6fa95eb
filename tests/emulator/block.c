/* The scheduler of a block. A warp runs as far ahead of the others as barriers
 * let it, so a missing one shows. A thread that never waits needs no switch:
 * its fibre goes straight on to the next thread. */
#include "emulator/block.h"

#include <glib.h>
#include <string.h>
#include <ucontext.h>

#define WARP 32
#define STACK_BYTES (256 << 10)
/* Puts the tops of the stacks into different sets of the cache. */
#define STACK_STAGGER 320
#define GUARD_BYTES 1024
#define POISON 0xa5

typedef struct
{
  void *jump[5];
} Fibre;

typedef struct
{
  Fibre fibre;
  EmulatorIndex index;
  uint32_t lanes; /* that it waits for */
  unsigned source_lane;
  uint64_t value;
  EmulatorExchange answer;
} Thread;

typedef struct
{
  uint32_t alive, waiting;
} Warp;

EmulatorIndex threadIdx, blockIdx, blockDim, gridDim;

static _Thread_local _Alignas(
    16) uint8_t dynamic_shared[EMULATOR_MAX_SHARED_BYTES + GUARD_BYTES];

/* The names of the kernels' `extern __shared__` arrays. */
#define DYNAMIC_SHARED(name) \
  extern _Thread_local uint8_t name[sizeof dynamic_shared] \
      __attribute__ ((alias ("dynamic_shared")))
DYNAMIC_SHARED (scratch);
DYNAMIC_SHARED (shared_memory);
DYNAMIC_SHARED (staging);

static const EmulatorKernel *running_kernel;
static const void *running_argument;
static Thread threads[EMULATOR_MAX_THREADS];
static Warp warps[EMULATOR_MAX_THREADS / WARP];
static unsigned n_threads, n_started, n_alive, current;

static unsigned at_barrier[EMULATOR_MAX_THREADS], n_at_barrier, n_votes;
static unsigned ready[EMULATOR_MAX_THREADS], n_ready;
static Fibre *idle[EMULATOR_MAX_THREADS];
static unsigned n_idle, n_fibres;
static Fibre host;

/* Unlike swapcontext(), these make no system call. The compiler wants them in
 * different functions. */
static G_GNUC_NORETURN __attribute__ ((noinline)) void
resume (Fibre *fibre)
{
  __builtin_longjmp (fibre->jump, 1);
}

static void run_threads (void);

/* Fibres last as long as the process. */
static G_GNUC_NORETURN void
start_fibre (void)
{
  static _Alignas(16)
      uint8_t stacks[EMULATOR_MAX_THREADS][STACK_BYTES + STACK_STAGGER];
  static ucontext_t context;

  getcontext (&context);
  context.uc_stack.ss_sp = stacks[n_fibres++];
  context.uc_stack.ss_size = sizeof stacks[0];
  makecontext (&context, run_threads, 0);
  setcontext (&context);
  g_assert_not_reached ();
}

static void
select_thread (unsigned thread)
{
  current = thread;
  threadIdx = threads[thread].index;
}

/* Leaves the running fibre in @paused until someone resumes it. */
static __attribute__ ((noinline)) void
pause_in (Fibre *paused)
{
  if (__builtin_setjmp (paused->jump))
    return;
  if (n_ready > 0) {
    select_thread (ready[--n_ready]);
    resume (&threads[current].fibre);
  }
  if (n_started < n_threads) {
    if (n_idle > 0)
      resume (idle[--n_idle]);
    start_fibre ();
  }
  if (n_alive > 0)
    g_error ("%s: block %u,%u,%u is deadlocked: its threads wait in different "
             "places",
        running_kernel->name, blockIdx.x, blockIdx.y, blockIdx.z);
  resume (&host);
}

static void
open_barrier (void)
{
  while (n_at_barrier > 0) {
    unsigned thread = at_barrier[--n_at_barrier];

    threads[thread].answer.value = n_votes;
    ready[n_ready++] = thread;
  }
  n_votes = 0;
}

/* Answers @lanes of a warp, if all of them that are alive have come. */
static void
complete_exchange (unsigned warp, uint32_t lanes)
{
  Thread *first = &threads[warp * WARP];
  uint32_t ballot = 0;

  lanes &= warps[warp].alive;
  if ((warps[warp].waiting & lanes) != lanes)
    return;
  warps[warp].waiting &= ~lanes;
  for (unsigned lane = 0; lane < WARP; lane++)
    ballot |= (uint32_t) (first[lane].value != 0) << lane;
  for (unsigned lane = WARP; lane-- > 0;) {
    unsigned source = first[lane].source_lane;

    if (!(lanes >> lane & 1))
      continue;
    first[lane].answer.ballot = ballot & lanes;
    first[lane].answer.value =
        lanes >> source & 1 ? first[source].value : UINT64_MAX / 255 * POISON;
    ready[n_ready++] = warp * WARP + lane;
  }
}

static void
end_thread (void)
{
  unsigned number = current / WARP;
  Warp *warp = &warps[number];

  warp->alive &= ~(1U << current % WARP);
  for (unsigned lane = 0; lane < WARP && warp->waiting >> lane; lane++) {
    if (warp->waiting >> lane & 1)
      complete_exchange (number, threads[number * WARP + lane].lanes);
  }
  if (--n_alive == n_at_barrier)
    open_barrier ();
}

static void
run_threads (void)
{
  Fibre self;

  for (;;) {
    while (n_ready == 0 && n_started < n_threads) {
      select_thread (n_started++);
      running_kernel->run_thread (running_argument);
      end_thread ();
    }
    idle[n_idle++] = &self;
    pause_in (&self);
  }
}

unsigned
emulator_lane (void)
{
  return current % WARP;
}

unsigned
emulator_meet_block (bool vote)
{
  Thread *self = &threads[current];

  n_votes += vote;
  at_barrier[n_at_barrier++] = current;
  if (n_at_barrier == n_alive)
    open_barrier ();
  pause_in (&self->fibre);
  return self->answer.value;
}

EmulatorExchange
emulator_meet_warp (uint32_t lanes, uint64_t value, unsigned source_lane)
{
  Thread *self = &threads[current];

  if (!(lanes >> emulator_lane () & 1))
    g_error ("%s: lane %u is not in its own mask %08x", running_kernel->name,
        emulator_lane (), lanes);
  self->lanes = lanes;
  self->value = value;
  self->source_lane = source_lane;
  warps[current / WARP].waiting |= 1U << emulator_lane ();
  complete_exchange (current / WARP, lanes);
  pause_in (&self->fibre);
  return self->answer;
}

static void
run_block (size_t shared_bytes)
{
  const uint8_t *guard = dynamic_shared + shared_bytes;

  for (unsigned first = 0; first < n_threads; first += WARP)
    warps[first / WARP] =
        (Warp){ .alive = UINT32_MAX >> (WARP - MIN (n_threads - first, WARP)) };
  n_started = 0;
  n_alive = n_threads;
  memset (dynamic_shared, POISON, shared_bytes + GUARD_BYTES);
  pause_in (&host);
  if (guard[0] != POISON || memcmp (guard, guard + 1, GUARD_BYTES - 1) != 0)
    g_error ("%s wrote past its %zu bytes of shared memory",
        running_kernel->name, shared_bytes);
}

static EmulatorIndex
find_index (size_t number, EmulatorIndex size)
{
  return (EmulatorIndex){ number % size.x, number / size.x % size.y,
    number / size.x / size.y };
}

void
emulator_run_grid (const EmulatorKernel *kernel, EmulatorIndex blocks,
    EmulatorIndex block_size, size_t shared_bytes, const void *argument)
{
  static unsigned n_launches;
  size_t n_blocks = (size_t) blocks.x * blocks.y * blocks.z;
  /* A GPU promises no order. Parity has no period for a frame to fall in with.
   */
  bool goes_backwards = __builtin_parity (n_launches++);

  running_kernel = kernel;
  running_argument = argument;
  gridDim = blocks;
  blockDim = block_size;
  n_threads = blockDim.x * blockDim.y * blockDim.z;
  for (unsigned thread = 0; thread < n_threads; thread++)
    threads[thread].index = find_index (thread, blockDim);
  for (size_t block = 0; block < n_blocks; block++) {
    blockIdx =
        find_index (goes_backwards ? n_blocks - 1 - block : block, blocks);
    run_block (shared_bytes);
  }
}
