/* Builds the chain that finds motion and crossings, from settings as text. */
#include "common/analysis.h"

#include "common/properties.h"
#include "common/runtime.h"
#include "mask/zones.h"

#define MAX_DOWNSCALE 8
/* A mask with fewer pixels loses distant people, and more only cost time. */
#define FINE_MASK_PIXELS (480 * 270)
/* trigger=objects looks at the picture itself. Unless the regions are tracked,
 * the mask then only shows roughly where something is. */
#define ROUGH_MASK_PIXELS (160 * 90)

struct CuvSettings
{
  GHashTable *texts; /* by the property's name */
  CuvDecoding decoding;
};

static gboolean
is_for_tracker (const gchar *name)
{
  static const gchar *const names[] = { "lines", "anchor", "max-lost-time",
    NULL };

  return g_strv_contains (names, name);
}

static void
put (gpointer name, gpointer text, gpointer texts)
{
  g_hash_table_insert (texts, g_strdup (name), g_strdup (text));
}

CuvSettings *
cuv_settings_new (void)
{
  CuvSettings *settings = g_new0 (CuvSettings, 1);

  settings->texts =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  put ("method", "adaptive", settings->texts);
  put ("trigger", "objects", settings->texts);
  return settings;
}

CuvSettings *
cuv_settings_copy (const CuvSettings *settings)
{
  CuvSettings *copy = cuv_settings_new ();

  g_hash_table_foreach (settings->texts, put, copy->texts);
  copy->decoding = settings->decoding;
  return copy;
}

void
cuv_settings_free (CuvSettings *settings)
{
  g_hash_table_unref (settings->texts);
  g_free (settings);
}

const gchar *
cuv_settings_get (const CuvSettings *settings, const gchar *name)
{
  return g_hash_table_lookup (settings->texts, name);
}

void
cuv_settings_set_decoding (CuvSettings *settings, CuvDecoding decoding)
{
  settings->decoding = decoding;
}

/* The elements would refuse a bad text only when they start. */
static gboolean
check_shapes (const gchar *name, const gchar *text, GError **error)
{
  g_autoptr (CuvZones) shapes = NULL;

  if (g_str_equal (name, "lines"))
    shapes = cuv_zones_parse_lines (text, error);
  else if (g_str_has_suffix (name, "zones"))
    shapes = cuv_zones_parse (text, error);
  else
    return TRUE;
  if (!shapes)
    g_prefix_error (error, "Cannot use the %s: ", name);
  return shapes != NULL;
}

gboolean
cuv_settings_set (
    CuvSettings *settings, const gchar *name, const gchar *text, GError **error)
{
  g_autofree gchar *key = g_strdelimit (g_strdup (name), "_", '-');
  g_autoptr (GstElement) bin = gst_object_ref_sink (gst_bin_new (NULL));
  GstElement *element = cuv_bin_make (
      bin, is_for_tracker (key) ? "cudavisiontrack" : "cudabgfg", error);

  if (!element || !cuv_set_property (element, key, text, error) ||
      !check_shapes (key, text, error))
    return FALSE;
  put (key, (gpointer) text, settings->texts);
  return TRUE;
}

static void
apply (const CuvSettings *settings, GstElement *element, gboolean is_tracker)
{
  gpointer name, text;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, settings->texts);
  while (g_hash_table_iter_next (&iter, &name, &text)) {
    if (is_for_tracker (name) == is_tracker)
      cuv_set_property (element, name, text, NULL);
  }
}

static GstElement *
new_subtractor (const CuvSettings *settings)
{
  GstElement *subtractor = gst_element_factory_make ("cudabgfg", "subtractor");

  apply (settings, subtractor, FALSE);
  return subtractor;
}

gboolean
cuv_settings_check (const CuvSettings *settings, GError **error)
{
  return cuv_element_try (new_subtractor (settings), error);
}

static GstPadProbeReturn
follow_size (GstPad *pad, GstPadProbeInfo *probe, gpointer fewest_pixels)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstVideoInfo info;
  GstCaps *caps;
  gint factor = MAX_DOWNSCALE;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);
  if (!gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;
  while (factor > 1 &&
      (info.width / factor) * (info.height / factor) <
          GPOINTER_TO_INT (fewest_pixels))
    factor /= 2;
  g_object_set (GST_PAD_PARENT (pad), "downscale", factor, NULL);
  return GST_PAD_PROBE_OK;
}

static gboolean
fill_bin (GstElement *bin, const CuvSettings *settings, GError **error)
{
  const gchar *lines = cuv_settings_get (settings, "lines");
  gboolean has_lines = lines && *lines;
  gboolean needs_fine_mask = has_lines ||
      !g_str_equal (cuv_settings_get (settings, "trigger"), "objects");
  GstElement *subtractor = new_subtractor (settings), *last = subtractor;
  g_autoptr (GstPad) frames = gst_element_get_static_pad (subtractor, "sink");
  GstElement *decoder;
  CuvDecoding decoding = settings->decoding;

  gst_bin_add (GST_BIN (bin), subtractor);
  if (!cuv_settings_get (settings, "downscale"))
    gst_pad_add_probe (frames, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, follow_size,
        GINT_TO_POINTER (
            needs_fine_mask ? FINE_MASK_PIXELS : ROUGH_MASK_PIXELS),
        NULL);

  g_object_get (subtractor, "n-threads", &decoding.n_threads, NULL);
  decoder = cuv_decoder_new (decoding, error);
  if (!decoder)
    return FALSE;
  gst_bin_add (GST_BIN (bin), decoder);
  gst_element_link (decoder, subtractor);

  if (has_lines) {
    last = cuv_bin_make (bin, "cudavisiontrack", error);
    if (!last)
      return FALSE;
    apply (settings, last, TRUE);
    gst_element_link (subtractor, last);
  }
  cuv_bin_expose (bin, decoder, "sink");
  cuv_bin_expose (bin, last, "src");
  return TRUE;
}

GstElement *
cuv_analysis_new (const CuvSettings *settings, GError **error)
{
  GstElement *bin = gst_bin_new (NULL);

  if (!fill_bin (bin, settings, error))
    gst_clear_object (&bin);
  return bin;
}

GstElement *
cuv_analysis_get_subtractor (GstElement *analysis)
{
  g_autoptr (GstElement) subtractor =
      gst_bin_get_by_name (GST_BIN (analysis), "subtractor");

  return subtractor;
}
