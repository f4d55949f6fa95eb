/* Zones, counting lines, trails and the text that goes with them. */
#include "overlay/sketch.h"

#include <math.h>

#include "cudavision.h"
#include "meta/counts.h"
#include "overlay/lettering.h"
#include "overlay/trails.h"

#define ZONE_COLOR 0xffffff
#define IGNORED_ZONE_COLOR 0xff8040
#define LINE_COLOR 0x40e0ff
#define FRAME_SIDE_PER_ARROW 24
#define MIN_ARROW 8
#define MAX_CAPTIONED_OBJECTS 256
/* Each has lines and zones, and the mask has two kinds of zone. */
#define MAX_TRACKERS (CUV_MAX_FIGURES / 2 - 1)

struct GstCudaVisionSketch
{
  /* Those of the last frame, kept to spare parsing and drawing. */
  CuvZones *zones, *ignored_zones;
  struct
  {
    CuvZones *lines, *zones;
  } trackers[MAX_TRACKERS];
  GstCudaVisionLettering *lettering;
  GstCudaVisionTrails *trails;

  /* Of the frame in hand. */
  const GstCudaVisionSketchJob *job;
  CuvFigure figures[CUV_MAX_FIGURES];
  guint n_figures;
  GArray *strokes, *captions;
};

GstCudaVisionSketch *
gst_cuda_vision_sketch_new (void)
{
  GstCudaVisionSketch *sketch = g_new0 (GstCudaVisionSketch, 1);

  sketch->strokes = g_array_new (FALSE, FALSE, sizeof (CuvStroke));
  sketch->captions = g_array_new (FALSE, FALSE, sizeof (CuvCaption));
  return sketch;
}

void
gst_cuda_vision_sketch_interrupt (GstCudaVisionSketch *sketch)
{
  g_clear_pointer (&sketch->trails, gst_cuda_vision_trails_free);
}

void
gst_cuda_vision_sketch_free (GstCudaVisionSketch *sketch)
{
  gst_cuda_vision_sketch_interrupt (sketch);
  g_clear_pointer (&sketch->lettering, gst_cuda_vision_lettering_free);
  g_clear_pointer (&sketch->zones, cuv_zones_unref);
  g_clear_pointer (&sketch->ignored_zones, cuv_zones_unref);
  for (guint i = 0; i < MAX_TRACKERS; i++) {
    g_clear_pointer (&sketch->trackers[i].lines, cuv_zones_unref);
    g_clear_pointer (&sketch->trackers[i].zones, cuv_zones_unref);
  }
  g_array_unref (sketch->strokes);
  g_array_unref (sketch->captions);
  g_free (sketch);
}

/* Makes @kept what @text says, and adds it as a figure. */
static gboolean
add_figure (GstCudaVisionSketch *sketch, const gchar *text, CuvZones **kept,
    CuvFigure figure, GError **error)
{
  if (!text)
    text = "";
  if (!*kept || g_strcmp0 (text, (*kept)->text) != 0) {
    g_clear_pointer (kept, cuv_zones_unref);
    *kept = figure.is_open ? cuv_zones_parse_lines (text, error)
                           : cuv_zones_parse (text, error);
    if (!*kept)
      return FALSE;
  }
  figure.zones = *kept;
  if (figure.zones->n_zones > 0)
    sketch->figures[sketch->n_figures++] = figure;
  return TRUE;
}

static gboolean
add_mask_zones (GstCudaVisionSketch *sketch, GError **error)
{
  const GstStructure *fields = gst_cuda_vision_get_fields (
      sketch->job->buffer, GST_CUDA_VISION_MASK_META_NAME);

  return !fields ||
      (add_figure (sketch, gst_structure_get_string (fields, "ignore-zones"),
           &sketch->ignored_zones, (CuvFigure){ .color = IGNORED_ZONE_COLOR },
           error) &&
          add_figure (sketch, gst_structure_get_string (fields, "zones"),
              &sketch->zones, (CuvFigure){ .color = ZONE_COLOR }, error));
}

/* Fonts are loaded only once there is something to write. */
static gboolean
prepare_lettering (GstCudaVisionSketch *sketch)
{
  const GstVideoInfo *info = sketch->job->info;

  if (!sketch->lettering)
    sketch->lettering = gst_cuda_vision_lettering_new ();
  if (sketch->lettering && sketch->captions->len == 0)
    gst_cuda_vision_lettering_begin_frame (
        sketch->lettering, info->width, info->height);
  return sketch->lettering != NULL;
}

/* Writes @name and @figures, either of which may be empty, above the pixel at
 * @x, @y, or as near as the frame allows. They are drawn and kept apart, as the
 * figures change often. */
static void
add_caption (GstCudaVisionSketch *sketch, const gchar *name,
    const gchar *figures, gint x, gint y, guint32 color)
{
  const GstVideoInfo *info = sketch->job->info;
  const gchar *texts[] = { name, figures };
  const GstCudaVisionWords *parts[G_N_ELEMENTS (texts)];
  gint n_parts = 0, width = 0;

  if (!prepare_lettering (sketch))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    if (*texts[i]) {
      parts[n_parts] =
          gst_cuda_vision_lettering_write (sketch->lettering, texts[i]);
      width += parts[n_parts++]->width;
    }
  }
  x = MAX (MIN (x, info->width - width), 0) & ~1;
  for (gint i = 0; i < n_parts && x < info->width; i++) {
    const GstCudaVisionWords *words = parts[i];
    CuvCaption caption = {
      { x, MAX (MIN (y, info->height) - words->height, 0) & ~1, words->width,
          words->height },
      words->coverage, color
    };

    g_array_append_val (sketch->captions, caption);
    x += words->width;
  }
}

static void
add_object_caption (
    GstCudaVisionSketch *sketch, const GstCudaVisionFinding *finding)
{
  g_autofree gchar *name = finding->track_id
      ? g_strdup_printf ("%s%s#%u", finding->label, *finding->label ? " " : "",
            finding->track_id)
      : g_strdup (finding->label);
  gchar confidence[sizeof "100%"] = "";

  if (finding->has_confidence)
    g_snprintf (confidence, sizeof confidence, "%ld%%",
        lround (100 * finding->confidence));
  add_caption (sketch, name, confidence, finding->box.x, finding->box.y,
      cuv_label_color (finding->label));
}

static CuvPoint
in_pixels (const GstCudaVisionSketch *sketch, CuvPoint share)
{
  return (CuvPoint){ share.x * sketch->job->info->width,
    share.y * sketch->job->info->height };
}

static void
add_count_caption (GstCudaVisionSketch *sketch, const CuvZone *zone,
    const gchar *figures, guint32 color)
{
  g_autofree gchar *name = g_strconcat (zone->name, ":", NULL);
  CuvPoint top = zone->points[0];

  for (guint i = 1; i < zone->n_points; i++) {
    if (zone->points[i].y < top.y)
      top = zone->points[i];
  }
  top = in_pixels (sketch, top);
  add_caption (sketch, name, figures, (gint) top.x, (gint) top.y, color);
}

static void
add_stroke (GstCudaVisionSketch *sketch, CuvPoint from, CuvPoint to)
{
  CuvStroke stroke = { (gint) from.x, (gint) from.y, (gint) to.x, (gint) to.y,
    LINE_COLOR };

  g_array_append_val (sketch->strokes, stroke);
}

/* Points forward, from the middle of the line's middle side. */
static void
add_arrow (GstCudaVisionSketch *sketch, const CuvZone *line)
{
  const GstVideoInfo *info = sketch->job->info;
  CuvPoint from = in_pixels (sketch, line->points[line->n_points / 2 - 1]);
  CuvPoint to = in_pixels (sketch, line->points[line->n_points / 2]);
  gdouble length = hypot (to.x - from.x, to.y - from.y);
  gint size =
      MAX (MIN (info->width, info->height) / FRAME_SIDE_PER_ARROW, MIN_ARROW);
  CuvPoint foot = { (from.x + to.x) / 2, (from.y + to.y) / 2 };
  CuvPoint along, tip;

  if (length == 0)
    return;
  along = (CuvPoint){ (to.x - from.x) * size / length,
    (to.y - from.y) * size / length };
  tip = (CuvPoint){ foot.x + along.y, foot.y - along.x };
  add_stroke (sketch, foot, tip);
  for (gint side = -1; side <= 1; side += 2)
    add_stroke (sketch, tip,
        (CuvPoint){ tip.x + (side * along.x - along.y) / 3,
            tip.y + (side * along.y + along.x) / 3 });
}

static gboolean
add_counted_lines (GstCudaVisionSketch *sketch,
    const GstCudaVisionCounts *counts, CuvZones **lines, GError **error)
{
  if (!add_figure (sketch, counts->lines, lines,
          (CuvFigure){ .color = LINE_COLOR, .is_open = TRUE }, error))
    return FALSE;
  for (guint i = 0; i < (*lines)->n_zones; i++) {
    g_autofree gchar *figures = g_strdup_printf (
        "%" G_GUINT64_FORMAT " forward, %" G_GUINT64_FORMAT " back",
        counts->forward[i], counts->backward[i]);

    add_arrow (sketch, &(*lines)->zones[i]);
    add_count_caption (sketch, &(*lines)->zones[i], figures, LINE_COLOR);
  }
  return TRUE;
}

static gboolean
add_counted_zones (GstCudaVisionSketch *sketch,
    const GstCudaVisionCounts *counts, CuvZones **zones, GError **error)
{
  if (!add_figure (sketch, counts->zones, zones,
          (CuvFigure){ .color = ZONE_COLOR }, error))
    return FALSE;
  for (guint i = 0; i < (*zones)->n_zones; i++) {
    g_autofree gchar *figures =
        g_strdup_printf ("%" G_GUINT64_FORMAT " inside", counts->inside[i]);

    add_count_caption (sketch, &(*zones)->zones[i], figures, ZONE_COLOR);
  }
  return TRUE;
}

static gboolean
add_trackers (GstCudaVisionSketch *sketch, GError **error)
{
  const GstCudaVisionSketchJob *job = sketch->job;
  GstCudaVisionCounts counts;

  for (guint i = 0;
       i < MAX_TRACKERS && gst_cuda_vision_get_counts (job->buffer, i, &counts);
       i++) {
    if (job->settings->show_zones &&
        !add_counted_zones (sketch, &counts, &sketch->trackers[i].zones, error))
      return FALSE;
    if (job->settings->show_lines &&
        !add_counted_lines (sketch, &counts, &sketch->trackers[i].lines, error))
      return FALSE;
  }
  return TRUE;
}

static void
add_objects (GstCudaVisionSketch *sketch)
{
  const GstCudaVisionSketchJob *job = sketch->job;

  for (guint i = 0; job->settings->show_labels &&
       i < MIN (job->findings->len, MAX_CAPTIONED_OBJECTS);
       i++)
    add_object_caption (
        sketch, &g_array_index (job->findings, GstCudaVisionFinding, i));
  if (!job->settings->show_trails) {
    gst_cuda_vision_sketch_interrupt (sketch);
    return;
  }
  if (!sketch->trails)
    sketch->trails = gst_cuda_vision_trails_new ();
  gst_cuda_vision_trails_extend (
      sketch->trails, job->findings, job->info, job->time, sketch->strokes);
}

gboolean
gst_cuda_vision_sketch_draw (GstCudaVisionSketch *sketch,
    const GstCudaVisionSketchJob *job, CuvPainting *painting, GError **error)
{
  sketch->job = job;
  sketch->n_figures = 0;
  g_array_set_size (sketch->strokes, 0);
  g_array_set_size (sketch->captions, 0);
  add_objects (sketch);
  if ((job->settings->show_zones && !add_mask_zones (sketch, error)) ||
      !add_trackers (sketch, error))
    return FALSE;
  painting->figures = sketch->figures;
  painting->n_figures = sketch->n_figures;
  painting->strokes = (const CuvStroke *) sketch->strokes->data;
  painting->n_strokes = sketch->strokes->len;
  painting->captions = (const CuvCaption *) sketch->captions->data;
  painting->n_captions = sketch->captions->len;
  return TRUE;
}
