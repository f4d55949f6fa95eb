/* Plans a mask's clean-up, and gathers its regions and zone counts. */
#include "mask/cleaner.h"

#include <stdlib.h>

#include "frame/rect.h"
#include "mask/cleaner-ops.h"
#include "mask/zone-map.h"

struct CuvCleaner
{
  CuvBackend *backend;
  const CuvCleanerOps *functions;
  gpointer state;
  guint32 *planes;
  CuvZoneMap zone_map;
  CuvCleaning cleaning;
  CuvMaskSummary summary;
};

static gboolean
allocate (CuvCleaner *cleaner, gint width, gint height, GError **error)
{
  CuvCleaning *cleaning = &cleaner->cleaning;
  CuvBits shape = { NULL, width, height, CUV_DIV_UP (width, 32) };
  CuvBits *planes[] = { &cleaning->raw.foreground, &cleaning->raw.shadow,
    &cleaning->clean };
  gsize n_words = CUV_ROUND_UP (cuv_bits_count_words (&shape), 64);

  cleaner->planes = cuv_backend_alloc (cleaner->backend,
      G_N_ELEMENTS (planes) * n_words * sizeof (guint32), "the mask", error);
  if (cleaner->planes == NULL)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (planes); i++) {
    *planes[i] = shape;
    planes[i]->words = cleaner->planes + i * n_words;
  }

  cleaning->report = cuv_backend_alloc_shared (cleaner->backend,
      sizeof (CuvCleaningReport), "the list of regions", error);
  if (cleaning->report == NULL)
    return FALSE;
  cleaner->state = cleaner->functions->create (cleaner->backend, &shape, error);
  return cleaner->state != NULL;
}

CuvCleaner *
cuv_cleaner_new (CuvBackend *backend, gint width, gint height, GError **error)
{
  g_autoptr (CuvCleaner) cleaner = g_new0 (CuvCleaner, 1);

  cleaner->backend = backend;
  cleaner->functions = cuv_backend_is_cuda (backend) ? &cuv_cleaner_cuda_ops
                                                     : &cuv_cleaner_cpu_ops;
  if (!allocate (cleaner, width, height, error))
    return NULL;
  return g_steal_pointer (&cleaner);
}

void
cuv_cleaner_free (CuvCleaner *cleaner)
{
  g_clear_pointer (&cleaner->state, cleaner->functions->free);
  cuv_zone_map_clear (&cleaner->zone_map, cleaner->backend);
  cuv_backend_release (cleaner->backend, cleaner->cleaning.report);
  cuv_backend_release (cleaner->backend, cleaner->planes);
  g_free (cleaner);
}

const CuvRawMask *
cuv_cleaner_get_input (const CuvCleaner *cleaner)
{
  return &cleaner->cleaning.raw;
}

/* Labels no more often than the settings need. */
static void
choose_layers (CuvCleaning *cleaning)
{
  /* Morphology leaves no hole smaller than its square, and a hole is measured
   * with its rim. */
  guint hole_side = 2 * cleaning->radius + 3;
  gboolean fills =
      cleaning->fill_holes || cleaning->min_area > hole_side * hole_side;
  gboolean erases = cleaning->min_area > 1;
  guint n_layers = 0;

  if (erases)
    cleaning->layers[n_layers++] = CUV_LAYER_FOREGROUND;
  if (fills)
    cleaning->layers[n_layers++] = CUV_LAYER_BACKGROUND;
  if (cleaning->max_regions > 0 && (fills || !erases))
    cleaning->layers[n_layers++] = CUV_LAYER_FOREGROUND;
  cleaning->n_layers = n_layers;
}

const CuvBits *
cuv_cleaner_run (CuvCleaner *cleaner, const CuvCleanerSettings *settings,
    const CuvFrame *picture, const CuvMask *mask, GError **error)
{
  CuvCleaning *cleaning = &cleaner->cleaning;

  g_assert (settings->morphology_radius <= CUV_MAX_MORPHOLOGY_RADIUS);
  g_assert (settings->max_regions <= CUV_MAX_REGIONS);
  if (!cuv_zone_map_update (&cleaner->zone_map, cleaner->backend,
          &cleaning->clean, settings->zones, settings->ignore_zones, error))
    return NULL;

  cleaning->mask = *mask;
  cleaning->zone_planes = cleaner->zone_map.planes;
  cleaning->n_zones = cleaner->zone_map.n_zones;
  cleaning->radius = (gint) settings->morphology_radius;
  cleaning->min_area = settings->min_area;
  cleaning->fill_holes = settings->fill_holes;
  cleaning->max_regions = settings->max_regions;
  cleaning->shadow_value = settings->shadow_value;
  choose_layers (cleaning);
  if (!cleaner->functions->run (cleaner->state, cleaning, picture, error))
    return NULL;
  return &cleaning->clean;
}

static gint
compare_regions (gconstpointer first, gconstpointer second)
{
  const CuvRegion *a = first, *b = second;
  gint order = cuv_rect_compare (&a->box, &b->box);

  return order != 0 ? order : (gint) a->area - (gint) b->area;
}

const CuvMaskSummary *
cuv_cleaner_get_summary (CuvCleaner *cleaner)
{
  CuvCleaningReport *report = cleaner->cleaning.report;
  const CuvZoneMap *map = &cleaner->zone_map;
  CuvMaskSummary *summary = &cleaner->summary;

  *summary = (CuvMaskSummary){
    .whole = { map->n_pixels[0], report->counts[CUV_COUNT_FOREGROUND] },
    .shadow = report->counts[CUV_COUNT_SHADOW],
    .regions = report->regions,
    .n_regions = cleaner->cleaning.max_regions > 0 ? report->n_regions : 0,
  };
  for (guint i = 0; i < map->n_zones; i++) {
    summary->zones[i].watched = map->n_pixels[1 + i];
    summary->zones[i].foreground = report->counts[CUV_COUNT_FIRST_ZONE + i];
  }
  qsort (
      report->regions, summary->n_regions, sizeof (CuvRegion), compare_regions);
  return summary;
}

const CuvThumbnail *
cuv_cleaner_get_thumbnail (const CuvCleaner *cleaner)
{
  return &cleaner->cleaning.report->thumbnail;
}
