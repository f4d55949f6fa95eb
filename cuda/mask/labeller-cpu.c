/* Joins a mask's runs into connected components on the CPU. */
#include "mask/labeller-cpu.h"

typedef struct
{
  guint16 start, end, y;
  /* An earlier run of the same component, or itself. After measuring, the
   * component's number. */
  guint32 link;
} Run;

struct CuvLabeller
{
  GArray *runs; /* in reading order */
  GArray *components;
};

CuvLabeller *
cuv_labeller_new (void)
{
  CuvLabeller *labeller = g_new (CuvLabeller, 1);

  labeller->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  labeller->components = g_array_new (FALSE, FALSE, sizeof (CuvComponentSize));
  return labeller;
}

void
cuv_labeller_free (CuvLabeller *labeller)
{
  g_array_unref (labeller->runs);
  g_array_unref (labeller->components);
  g_free (labeller);
}

static void
append_runs (GArray *runs, const CuvBits *bits, gint y, CuvLayer layer)
{
  const guint32 *row = cuv_bits_row (bits, y);
  guint32 inversion = layer == CUV_LAYER_BACKGROUND ? UINT32_MAX : 0;
  guint32 previous = inversion & 1;
  guint16 edges[CUV_MAX_FRAME_SIDE + 2];
  guint n_edges = 0, first = runs->len;

  for (gint i = 0; i < bits->stride; i++) {
    guint32 changes = row[i] ^ (row[i] << 1 | previous);

    for (; changes != 0; changes &= changes - 1)
      edges[n_edges++] = i * 32 + __builtin_ctz (changes);
    previous = row[i] >> 31;
  }
  /* The padding is background, but no part of the frame. */
  if (n_edges > 0 && edges[n_edges - 1] == bits->width)
    n_edges--;
  edges[n_edges] = bits->width;

  g_array_set_size (runs, first + (n_edges + 1) / 2);
  for (guint i = first, edge = 0; edge < n_edges; i++, edge += 2)
    g_array_index (runs, Run, i) = (Run){ edges[edge], edges[edge + 1], y, i };
}

static guint32
find_root (Run *runs, guint32 run)
{
  while (runs[run].link != run) {
    runs[run].link = runs[runs[run].link].link;
    run = runs[run].link;
  }
  return run;
}

/* Joins the runs from @below on to those from @above on that they touch. */
static void
join_rows (GArray *all, guint above, guint below, CuvLayer layer)
{
  Run *runs = (Run *) all->data;
  gint reach = layer == CUV_LAYER_FOREGROUND ? 1 : 0;
  guint end_of_above = below;

  while (above < end_of_above && below < all->len) {
    if (runs[above].start < runs[below].end + reach &&
        runs[below].start < runs[above].end + reach) {
      guint32 a = find_root (runs, above), b = find_root (runs, below);

      runs[MAX (a, b)].link = MIN (a, b);
    }
    if (runs[above].end < runs[below].end)
      above++;
    else
      below++;
  }
}

/* The bits of the row's word number @word that @run covers. */
static guint32
get_run_bits (const Run *run, gint word)
{
  gint start = MAX (run->start - word * 32, 0);
  gint end = MIN (run->end - word * 32, 32);

  return UINT32_MAX << start & UINT32_MAX >> (32 - end);
}

static gboolean
is_all_watched (const CuvCleaning *cleaning, const Run *run)
{
  gsize row = (gsize) run->y * cleaning->clean.stride;

  for (gint i = run->start / 32; i * 32 < run->end; i++) {
    if (get_run_bits (run, i) & ~cuv_cleaning_get_watched (cleaning, row + i))
      return FALSE;
  }
  return TRUE;
}

static void
add_later_run (CuvComponentSize *size, const CuvComponentSize *run)
{
  size->left = MIN (size->left, run->left);
  size->right = MAX (size->right, run->right);
  size->bottom = run->bottom;
  size->area += run->area;
}

static void
measure (CuvLabeller *labeller, const CuvCleaning *cleaning, CuvLayer layer)
{
  Run *runs = (Run *) labeller->runs->data;
  GArray *components = g_array_set_size (labeller->components, 0);

  for (guint i = 0; i < labeller->runs->len; i++) {
    Run *run = &runs[i];
    CuvComponentSize size =
        cuv_component_of_run (run->start, run->y, run->end - run->start);

    if (layer == CUV_LAYER_BACKGROUND && cleaning->zone_planes &&
        !is_all_watched (cleaning, run))
      cuv_component_mark_open (&size);
    if (run->link == i) {
      run->link = components->len;
      g_array_append_val (components, size);
    } else {
      run->link = runs[run->link].link;
      add_later_run (
          &g_array_index (components, CuvComponentSize, run->link), &size);
    }
  }
}

static void
flip_run (const CuvBits *bits, const Run *run)
{
  for (gint i = run->start / 32; i * 32 < run->end; i++)
    cuv_bits_row (bits, run->y)[i] ^= get_run_bits (run, i);
}

void
cuv_labeller_filter (
    CuvLabeller *labeller, const CuvCleaning *cleaning, CuvLayer layer)
{
  GArray *runs = g_array_set_size (labeller->runs, 0);
  guint above = 0;

  for (gint y = 0; y < cleaning->clean.height; y++) {
    guint below = runs->len;

    append_runs (runs, &cleaning->clean, y, layer);
    join_rows (runs, above, below, layer);
    above = below;
  }
  measure (labeller, cleaning, layer);

  for (guint i = 0; i < runs->len; i++) {
    const Run *run = &g_array_index (runs, Run, i);

    if (cuv_cleaning_removes (cleaning, layer,
            &g_array_index (labeller->components, CuvComponentSize, run->link)))
      flip_run (&cleaning->clean, run);
  }
}

static gint
compare_ranks (gconstpointer a, gconstpointer b)
{
  guint64 first = cuv_component_get_rank (a);
  guint64 second = cuv_component_get_rank (b);

  return (first < second) - (first > second);
}

/* Returns the lowest rank that is left. */
static guint64
keep_best (GArray *best, guint limit)
{
  g_array_sort (best, compare_ranks);
  g_array_set_size (best, limit);
  return cuv_component_get_rank (
      &g_array_index (best, CuvComponentSize, limit - 1));
}

void
cuv_labeller_report (CuvLabeller *labeller, const CuvCleaning *cleaning)
{
  g_autoptr (GArray) best =
      g_array_new (FALSE, FALSE, sizeof (CuvComponentSize));
  guint limit = cleaning->max_regions;
  guint64 lowest = 0;

  for (guint i = 0; i < labeller->components->len; i++) {
    const CuvComponentSize *size =
        &g_array_index (labeller->components, CuvComponentSize, i);

    if (cuv_component_get_rank (size) > lowest &&
        !cuv_cleaning_removes (cleaning, CUV_LAYER_FOREGROUND, size))
      g_array_append_vals (best, size, 1);
    if (best->len == 2 * limit)
      lowest = keep_best (best, limit);
  }
  if (best->len > limit)
    keep_best (best, limit);

  cleaning->report->n_regions = best->len;
  for (guint i = 0; i < best->len; i++)
    cleaning->report->regions[i] =
        cuv_component_get_region (&g_array_index (best, CuvComponentSize, i));
}
