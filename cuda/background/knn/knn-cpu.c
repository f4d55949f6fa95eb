/* KNN's loops on the CPU. A row is classified in groups of pixels whose samples
 * share cache lines. All unsettled groups take a few more samples in turn, so
 * that each fetches its next ones while the others work. */
#include "background/knn/knn-ops.h"
#include "device/vector.h"

#define ROWS_AT_A_TIME 8
#define LANES 16
#define MAX_GROUPS (CUV_MAX_FRAME_SIDE / LANES)
/* Any number of samples is a multiple of this. */
#define SLOTS_IN_A_TURN KNN_RINGS

/* Counts for each pixel. Bit n of a mask stands for pixel n. */
typedef struct
{
  int32_t n_near[LANES], support[LANES];
} Tally;

typedef struct
{
  const KnnArgs *args;
  int32_t start; /* the number of its first pixel */
  _Alignas(64) uint32_t pixels[MAX_GROUPS][LANES];
  Tally tallies[MAX_GROUPS];
  uint16_t unsettled[MAX_GROUPS]; /* masks */
  /* The groups that have an unsettled pixel. */
  uint16_t listed[MAX_GROUPS];
  int32_t n_listed;
  /* The columns whose turn it is to renew a sample. */
  uint16_t due[KNN_RINGS][CUV_MAX_FRAME_SIDE];
  int32_t n_due[KNN_RINGS];
} Row;

CUV_INLINE const uint32_t *
find_group (const Row *row, int32_t group, ptrdiff_t slot)
{
  return knn_find_samples (&row->args->planes, row->start + group * LANES) +
      slot * KNN_TILE;
}

/* Returns the pixels that still lack support. */
CUV_INLINE uint32_t
count_slots (Row *row, int32_t group, int32_t first_slot)
{
  const uint32_t *samples = find_group (row, group, first_slot);
  const uint32_t *pixels = row->pixels[group];
  const uint32_t limit = row->args->distance_limit;
  const int32_t neighbors = row->args->neighbors;
  Tally *tally = &row->tallies[group];
  uint32_t unsettled = 0;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < LANES; i++) {
    int32_t n_near = first_slot ? tally->n_near[i] : 0;
    int32_t support = first_slot ? tally->support[i] : 0;

#pragma GCC unroll 4
    for (ptrdiff_t slot = 0; slot < SLOTS_IN_A_TURN; slot++) {
      const uint32_t sample = samples[slot * KNN_TILE + i];

      n_near += (int32_t) (knn_compare (sample, pixels[i], limit) >> 31);
      support += knn_supports (sample, pixels[i], limit);
    }
    tally->n_near[i] = n_near;
    tally->support[i] = support;
    unsettled |= -(support < neighbors) & cuv_lane_bit (i);
  }
  return unsettled;
}

CUV_INLINE void
fetch_turn (const uint32_t *samples)
{
  for (ptrdiff_t slot = 0; slot < SLOTS_IN_A_TURN; slot++)
    __builtin_prefetch (samples + slot * KNN_TILE);
}

/* Lists the group if it needs another turn, and fetches that turn's samples. A
 * branch would be mispredicted all the time. */
CUV_INLINE void
take_turn (Row *row, int32_t group, int32_t slot, uint32_t unsettled)
{
  unsettled &= count_slots (row, group, slot);
  row->unsettled[group] = unsettled;
  row->listed[row->n_listed] = group;
  row->n_listed += unsettled != 0;
  fetch_turn (
      find_group (row, group, slot + (-(unsettled != 0) & SLOTS_IN_A_TURN)));
}

/* What every pixel needs, a line at a time among other work. */
CUV_INLINE void
fetch_below (const Row *row, int32_t group)
{
  const KnnPlanes *planes = &row->args->planes;
  const uint32_t index =
      MIN ((uint32_t) row->start + planes->stride + group * LANES,
          planes->plane_size - LANES);
  const size_t in_plane =
      (size_t) (group % 4 % KNN_RINGS) * planes->plane_size + index;

  fetch_turn (knn_find_samples (planes, index));
  __builtin_prefetch (planes->phases + in_plane);
}

CUV_VECTORIZED static void
find_unsupported (Row *row)
{
  const KnnPlanes *planes = &row->args->planes;

  row->n_listed = 0;
  for (int32_t group = 0; group * LANES < planes->stride; group++) {
    int32_t n_inside = cuv_clamp (planes->width - group * LANES, 0, LANES);

    fetch_below (row, group);
    take_turn (row, group, 0, (1U << n_inside) - 1);
  }
  for (int32_t slot = SLOTS_IN_A_TURN;
       slot < KNN_RINGS * planes->ring_size && row->n_listed > 0;
       slot += SLOTS_IN_A_TURN) {
    const int32_t n_listed = row->n_listed;

    row->n_listed = 0;
    for (int32_t i = 0; i < n_listed; i++)
      take_turn (row, row->listed[i], slot, row->unsettled[row->listed[i]]);
  }
}

/* Which of a group's unsettled pixels are shadow. */
CUV_VECTORIZED static uint32_t
find_shadows (const Row *row, int32_t group)
{
  const KnnArgs *args = row->args;
  const uint32_t *pixels = row->pixels[group];
  const float threshold = args->threshold, darkest = args->shadow_threshold;
  const int32_t neighbors = args->neighbors;
  uint32_t open = row->unsettled[group], shadows = 0;
  int32_t votes[LANES] = { 0 };

  for (int32_t slot = 0; open && slot < KNN_RINGS * args->planes.ring_size;
       slot++) {
    const uint32_t *samples = find_group (row, group, slot);
    uint32_t elected = 0, black = 0;

    CUV_LANE_LOOP
    for (ptrdiff_t i = 0; i < LANES; i++) {
      const uint32_t sample = samples[i];
      const float overlap = (float) (int32_t) knn_dot (sample, pixels[i]);
      const float norm = (float) (int32_t) knn_dot (sample, sample);

      votes[i] += (sample > KNN_FLAG) & (overlap <= norm) &
          (overlap >= darkest * norm) &
          knn_is_darker_copy (sample, pixels[i], threshold);
      elected |= -(votes[i] >= neighbors) & cuv_lane_bit (i);
      black |= -(sample == KNN_FLAG) & cuv_lane_bit (i);
    }
    shadows |= open & elected;
    /* OpenCV gives up at a black sample. */
    open &= ~(elected | black);
  }
  return shadows;
}

static void
write_mask (const Row *row, int32_t y)
{
  const CuvRawMask *mask = &row->args->mask;
  uint32_t *foreground = cuv_bits_row (&mask->foreground, y);
  uint32_t *shadow = cuv_bits_row (&mask->shadow, y);

  memset (foreground, 0, mask->foreground.stride * sizeof *foreground);
  memset (shadow, 0, mask->shadow.stride * sizeof *shadow);
  for (int32_t i = 0; i < row->n_listed; i++) {
    const int32_t group = row->listed[i], x = group * LANES;
    const uint32_t shadows =
        row->args->detect_shadows ? find_shadows (row, group) : 0;

    foreground[x / 32] |= (row->unsettled[group] & ~shadows) << x % 32;
    shadow[x / 32] |= shadows << x % 32;
  }
}

CUV_INLINE size_t
locate_in_plane (const Row *row, int ring, int32_t x)
{
  return (size_t) ring * row->args->planes.plane_size + row->start + x;
}

/* The sample that a ring replaces next. */
CUV_INLINE uint32_t *
find_oldest (const Row *row, int ring, int32_t x)
{
  return knn_find_oldest (row->args, row->start + x, ring,
      row->args->planes.phases[locate_in_plane (row, ring, x)]);
}

/* A bit for each of 32 @bytes that equals @value. */
CUV_INLINE uint64_t
find_byte_in_32 (const uint8_t *bytes, uint8_t value)
{
  /* The product gathers a word's eight bytes of 0 or 1 in its top byte. */
  const uint64_t gather = 0x0102040810204080;
  uint8_t equal[32];
  uint64_t words[4], bits = 0;

  CUV_LANE_LOOP
  for (ptrdiff_t i = 0; i < 32; i++)
    equal[i] = bytes[i] == value;
  memcpy (words, equal, sizeof words);
  for (int i = 0; i < 4; i++)
    bits |= GUINT64_FROM_LE (words[i]) * gather >> 56 << 8 * i;
  return bits;
}

/* The same for the first @n, up to 64. A row is padded to a multiple of 32, and
 * what follows it belongs to another thread. */
CUV_INLINE uint64_t
find_byte (const uint8_t *bytes, int32_t n, uint8_t value)
{
  uint64_t bits = find_byte_in_32 (bytes, value);

  if (n > 32)
    bits |= find_byte_in_32 (bytes + 32, value) << 32;
  return n < 64 ? bits & ~(UINT64_MAX << n) : bits;
}

/* Also fetches their samples, which lie far apart. */
CUV_VECTORIZED static void
list_due (Row *row, int ring)
{
  const KnnPlanes *planes = &row->args->planes;
  const uint8_t *phases = planes->phases + locate_in_plane (row, ring, 0);
  const uint32_t clock = row->args->clocks[ring];
  const int32_t width = clock == KNN_NONE_DUE ? 0 : planes->width;
  uint16_t *due = row->due[ring];
  int32_t n_due = 0;

  for (int32_t x = 0; x < width; x += 64) {
    for (uint64_t bits = find_byte (phases + x, width - x, clock); bits;
         bits &= bits - 1) {
      const int32_t column = x + __builtin_ctzll (bits);

      due[n_due++] = column;
      __builtin_prefetch (find_oldest (row, ring, column));
      if (ring > 0)
        __builtin_prefetch (find_oldest (row, ring - 1, column));
    }
  }
  row->n_due[ring] = n_due;
}

CUV_INLINE uint32_t
make_sample (const Row *row, uint32_t x)
{
  const int32_t n_near = row->tallies[x / LANES].n_near[x % LANES];

  return row->pixels[x / LANES][x % LANES] |
      (n_near >= row->args->neighbors ? KNN_FLAG : 0);
}

static void
renew_samples (const Row *row, int ring)
{
  for (int32_t i = 0; i < row->n_due[ring]; i++) {
    const int32_t x = row->due[ring][i];

    *find_oldest (row, ring, x) =
        ring > 0 ? *find_oldest (row, ring - 1, x) : make_sample (row, x);
  }
}

static void
classify_row (const KnnArgs *args, int32_t y)
{
  const KnnPlanes *planes = &args->planes;
  Row row;
  uint32_t *pixels = (uint32_t *) row.pixels;

  row.args = args;
  row.start = y * planes->stride;
  for (int ring = 0; ring < KNN_RINGS; ring++)
    list_due (&row, ring);
  cuv_frame_read_pixel_row (&args->frame, y, pixels);
  for (int32_t x = planes->width; x < planes->stride; x++)
    pixels[x] = 0;
  if (args->channels != KNN_COLOR) {
    for (int32_t x = 0, width = planes->width; x < width; x++)
      pixels[x] &= args->channels;
  }
  find_unsupported (&row);
  write_mask (&row, y);
  /* Slowest first, as each ring takes the oldest sample of the next faster. */
  for (int ring = KNN_RINGS - 1; ring >= 0; ring--)
    renew_samples (&row, ring);
}

static void
classify_rows (gpointer args, guint first, guint end, guint worker)
{
  for (guint y = first; y < end; y++)
    classify_row (args, (int32_t) y);
}

static void
draw_rows (gpointer data, guint first, guint end, guint worker)
{
  const KnnPhaseArgs *args = data;

  for (guint y = first; y < end; y++) {
    knn_note_missed (args, 0, (int32_t) y, args->width);
    knn_draw_phases (args, 0, (int32_t) y, args->width,
        args->phases + (gsize) y * args->stride);
  }
}

static void
render_rows (gpointer data, guint first, guint end, guint worker)
{
  const KnnRenderArgs *args = data;

  for (guint y = first; y < end; y++) {
    for (int32_t x = 0; x < args->planes.width; x++)
      knn_render_pixel (args, x, (int32_t) y);
  }
}

static void
classify (CuvBackend *backend, KnnArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->planes.height, ROWS_AT_A_TIME, classify_rows, args);
}

static void
draw_phases (CuvBackend *backend, KnnPhaseArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->height, ROWS_AT_A_TIME, draw_rows, args);
}

static void
render (CuvBackend *backend, KnnRenderArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->planes.height, ROWS_AT_A_TIME, render_rows, args);
}

const KnnOps cuv_knn_cpu_ops = { classify, draw_phases, render };
