/* MOG2's loops on the CPU. Runs of plain pixels take the short way. The others
 * wait for the end of the row, while their lighter modes are fetched. */
#include "background/mog2/mog2-ops.h"
#include "background/mog2/mog2-plain.h"
#include "background/mog2/mog2-update.h"

#define ROWS_AT_ONCE 16
#define LANES CUV_MOG2_LANES
#define RUNS_AHEAD 16

typedef struct
{
  _Alignas(64) uint32_t pixels[CUV_MAX_FRAME_SIDE];
  /* Widened for a whole row, as GCC widens a single run in narrow vectors. */
  int32_t counts[CUV_MAX_FRAME_SIDE];
  /* The first columns of the runs that are not all plain. */
  uint16_t waiting[CUV_MAX_FRAME_SIDE / LANES];
} Buffers;

typedef struct
{
  const CuvMog2Planes *planes;
  const CuvMog2Rules *rules;
  Buffers *buffers;
  uint32_t start; /* the number of its first pixel */
  /* Runs after this one are another thread's, whose counts must not be read. */
  uint32_t last_run;
  int n_channels;
} Row;

/* A column past the row's end is in the rows below. */
CUV_INLINE CuvMog2Mixture
find_run (Row row, uint32_t x)
{
  return (CuvMog2Mixture){ row.planes, MIN (row.start + x, row.last_run),
    row.n_channels };
}

/* The most that a pixel of the run has. */
CUV_INLINE int
count_modes (CuvMog2Mixture run)
{
  const uint8_t *counts = run.planes->counts + run.index;
  uint8_t most = 0;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++)
    most = MAX (most, counts[i]);
  return most;
}

/* With room for a new one. */
CUV_INLINE int
count_modes_to_update (CuvMog2Mixture run)
{
  return cuv_min (count_modes (run) + 1, run.planes->capacity);
}

/* The weights and Gaussians are worked on where they lie. */
CUV_INLINE CuvMog2Group
open_run (Row row, uint32_t x, int n_modes)
{
  const CuvMog2Mixture run = find_run (row, x);

  return (CuvMog2Group){
    .counts = row.buffers->counts + x,
    .weights = cuv_mog2_find_weight (run, 0),
    .gaussians = cuv_mog2_find_gaussian (run, 0),
    .pixels = row.buffers->pixels + x,
    .mode_step = row.planes->plane,
    .n_modes = n_modes,
    .max_modes = CUV_MOG2_MAX_MODES,
    .n_lanes = LANES,
    .n_channels = row.n_channels,
  };
}

CUV_INLINE void
fetch_gaussian (CuvMog2Mixture run, int mode)
{
  for (ptrdiff_t number = 0; number <= run.n_channels; number++)
    __builtin_prefetch (cuv_mog2_find_gaussian (run, mode) + number * LANES);
}

/* A run's numbers lie in more places than the processor foresees. Fetching the
 * last weights again is cheaper than a loop whose end is mispredicted. */
CUV_INLINE void
fetch_for_plain (CuvMog2Mixture run)
{
  const int last = cuv_max (count_modes (run) - 1, 0);

  fetch_gaussian (run, 0);
  for (int mode = 0; mode < CUV_MOG2_USUAL_MODES; mode++)
    __builtin_prefetch (cuv_mog2_find_weight (run, cuv_min (mode, last)));
}

/* What an update needs beyond that. */
CUV_INLINE void
fetch_for_update (CuvMog2Mixture run)
{
  const int n_modes = count_modes_to_update (run);

  for (int mode = 1; mode < n_modes; mode++)
    fetch_gaussian (run, mode);
  __builtin_prefetch (cuv_mog2_find_weight (run, n_modes - 1));
}

/* Lists the other runs, and returns their number. */
CUV_INLINE int
learn_plain_runs (Row row, uint32_t width)
{
  const uint32_t pitch = row.planes->pitch;
  int n_waiting = 0;

  for (uint32_t x = 0; x < width; x += LANES) {
    const CuvMog2Mixture run = find_run (row, x);
    const CuvMog2Group group = open_run (row, x, count_modes (run));
    int32_t is_plain[LANES];

    fetch_for_plain (find_run (row, x + RUNS_AHEAD * LANES));
    __builtin_prefetch (
        row.planes->counts + find_run (row, x + 2 * pitch).index);
    if (cuv_mog2_find_plain (group, row.rules, is_plain)) {
      fetch_for_update (run);
      row.buffers->waiting[n_waiting++] = x;
    } else if (row.rules->rate > 0) {
      cuv_mog2_adapt_plain (group, row.rules, NULL);
      cuv_mog2_weigh_plain (group, row.rules, NULL);
    }
  }
  return n_waiting;
}

CUV_INLINE void
update_waiting_runs (Row row, int n_waiting, const CuvRawMask *mask, int32_t y)
{
  uint32_t *foreground = cuv_bits_row (&mask->foreground, y);
  uint32_t *shadow = cuv_bits_row (&mask->shadow, y);

  memset (foreground, 0, mask->foreground.stride * sizeof *foreground);
  memset (shadow, 0, mask->shadow.stride * sizeof *shadow);
  for (int i = 0; i < n_waiting; i++) {
    const uint16_t x = row.buffers->waiting[i];
    const uint32_t inside = cuv_bits_inside (&mask->foreground, x / 32);
    const CuvMog2Group group =
        open_run (row, x, count_modes_to_update (find_run (row, x)));
    CuvMog2Update update;
    CuvMog2Verdicts verdicts;

    /* What has changed here has likely changed in the next row too. */
    fetch_for_update (find_run (row, x + row.planes->pitch));
    verdicts =
        cuv_mog2_update (group, row.rules, row.planes->capacity, &update);
    foreground[x / 32] |= verdicts.foreground << x % 32 & inside;
    shadow[x / 32] |= verdicts.shadow << x % 32 & inside;
  }
}

CUV_INLINE void
classify_row (const CuvMog2Arguments *arguments, guint y, guint end,
    Buffers *buffers, int n_channels)
{
  /* Copies, which the compiler knows the model's stores cannot change. */
  const CuvMog2Planes planes = arguments->planes;
  const CuvMog2Rules rules = arguments->rules;
  const Row row = { &planes, &rules, buffers, y * planes.pitch,
    end * planes.pitch - LANES, n_channels };
  uint8_t *counts = planes.counts + row.start;
  int n_waiting;

  for (size_t x = 0; x < planes.pitch; x++)
    buffers->counts[x] = counts[x];
  n_waiting = learn_plain_runs (row, arguments->frame.width);
  update_waiting_runs (row, n_waiting, &arguments->mask, (int32_t) y);
  for (size_t x = 0; x < planes.pitch; x++)
    counts[x] = (uint8_t) buffers->counts[x];
}

CUV_VECTORIZED static void
classify_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2Arguments *arguments = data;
  Buffers buffers;

  for (guint x = arguments->frame.width; x < arguments->planes.pitch; x++)
    buffers.pixels[x] = 0;
  for (guint y = first; y < end; y++) {
    cuv_frame_read_pixel_row (&arguments->frame, y, buffers.pixels);
    if (arguments->frame.model == CUV_COLOR_GRAY)
      classify_row (arguments, y, end, &buffers, 1);
    else
      classify_row (arguments, y, end, &buffers, 3);
  }
}

static void
cpu_classify (CuvBackend *backend, CuvMog2Arguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->frame.height, ROWS_AT_ONCE, classify_rows, arguments);
}

static void
render_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2RenderArguments *arguments = data;

  for (guint y = first; y < end; y++)
    for (gint x = 0; x < arguments->width; x++)
      cuv_mog2_render (arguments, x, y);
}

static void
cpu_render (CuvBackend *backend, CuvMog2RenderArguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->height, ROWS_AT_ONCE, render_rows, arguments);
}

const CuvMog2Ops cuv_mog2_cpu_ops = { cpu_classify, cpu_render };
