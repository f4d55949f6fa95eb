/* Draws text with Pango. */
#include "overlay/lettering.h"

#include <pango/pangoft2.h>

#define FRAME_SIDE_PER_FONT_SIZE 45
#define MIN_FONT_SIZE 11
#define MAX_CHARACTERS 80
/* Track ids never repeat, so what is kept is dropped now and then. */
#define MAX_KEPT_BYTES (8 << 20)

struct GstCudaVisionLettering
{
  PangoLayout *layout;
  gint font_size; /* in pixels */
  GHashTable *kept; /* words by their text */
  gsize n_kept_bytes;
};

GstCudaVisionLettering *
gst_cuda_vision_lettering_new (void)
{
  GstCudaVisionLettering *lettering = g_new0 (GstCudaVisionLettering, 1);
  /* Of its own, as a font map serves one thread at a time. */
  g_autoptr (PangoFontMap) fonts = pango_ft2_font_map_new ();
  PangoContext *context = pango_font_map_create_context (fonts);

  lettering->layout = pango_layout_new (context);
  g_object_unref (context);
  pango_layout_set_single_paragraph_mode (lettering->layout, TRUE);
  lettering->kept =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return lettering;
}

void
gst_cuda_vision_lettering_free (GstCudaVisionLettering *lettering)
{
  g_hash_table_unref (lettering->kept);
  g_object_unref (lettering->layout);
  g_free (lettering);
}

void
gst_cuda_vision_lettering_begin_frame (
    GstCudaVisionLettering *lettering, gint width, gint height)
{
  gint size =
      MAX (MIN (width, height) / FRAME_SIDE_PER_FONT_SIZE, MIN_FONT_SIZE);
  PangoFontDescription *font;

  if (size == lettering->font_size && lettering->n_kept_bytes < MAX_KEPT_BYTES)
    return;
  g_hash_table_remove_all (lettering->kept);
  lettering->n_kept_bytes = 0;
  lettering->font_size = size;
  font = pango_font_description_from_string ("Sans");
  pango_font_description_set_absolute_size (font, size * PANGO_SCALE);
  pango_layout_set_font_description (lettering->layout, font);
  pango_font_description_free (font);
}

static gchar *
shorten (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  if (g_utf8_strlen (valid, -1) <= MAX_CHARACTERS)
    return g_steal_pointer (&valid);
  *g_utf8_offset_to_pointer (valid, MAX_CHARACTERS - 1) = '\0';
  return g_strconcat (valid, "…", NULL);
}

/* Sizes are even, so that plates side by side share no chroma. */
static GstCudaVisionWords *
draw (GstCudaVisionLettering *lettering, const gchar *text)
{
  g_autofree gchar *shown = shorten (text);
  gint size = lettering->font_size;
  gint margin = size / 5;
  GstCudaVisionWords *words;
  FT_Bitmap bitmap = { .num_grays = 256, .pixel_mode = FT_PIXEL_MODE_GRAY };
  gint width, height = (size * 4 / 3 + 1) & ~1;

  pango_layout_set_text (lettering->layout, shown, -1);
  pango_layout_get_pixel_size (lettering->layout, &width, NULL);
  width = (width + 2 * margin + 1) & ~1;
  words = g_malloc0 (sizeof (GstCudaVisionWords) + (gsize) width * height);
  *words = (GstCudaVisionWords){ width, height };
  bitmap.width = bitmap.pitch = width;
  bitmap.rows = height;
  bitmap.buffer = words->coverage;
  pango_ft2_render_layout_line (&bitmap,
      pango_layout_get_line_readonly (lettering->layout, 0), margin, size);
  return words;
}

const GstCudaVisionWords *
gst_cuda_vision_lettering_write (
    GstCudaVisionLettering *lettering, const gchar *text)
{
  GstCudaVisionWords *words = g_hash_table_lookup (lettering->kept, text);

  if (words)
    return words;
  words = draw (lettering, text);
  g_hash_table_insert (lettering->kept, g_strdup (text), words);
  lettering->n_kept_bytes += (gsize) words->width * words->height;
  return words;
}
