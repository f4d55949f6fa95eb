/* Writes the page of `--report`. */
#include "common/report.h"

#include "common/console.h"
#include "common/files.h"

#define N_TICKS 4
#define N_COLOURS 5

static const gchar style[] =
    ":root{color-scheme:light dark;font:15px/1.4 system-ui,sans-serif}"
    "body{max-width:78rem;margin:auto;padding:1rem;overflow-wrap:anywhere}"
    "h2{margin:2rem 0 0;font-size:1.15rem}p{margin:.3rem 0}"
    ".problem{border-left:4px solid #d55e00;padding-left:.5rem}"
    ".timeline{display:grid;grid-template-columns:fit-content(30%) 1fr;"
    "gap:.25rem .6rem;margin:.8rem 0;padding:.4rem 0;background:Canvas}"
    ".row{position:relative;min-height:1.4rem;background:#8883}"
    ".row a{position:absolute;top:0;bottom:0;min-width:3px;"
    "background:var(--colour)}"
    ".row a:hover,.row a:focus,figure:target{outline:3px solid CanvasText}"
    ".ticks{grid-column:2;display:flex;justify-content:space-between;"
    "font-size:.8rem}"
    ".cards{display:grid;gap:.8rem;"
    "grid-template-columns:repeat(auto-fill,minmax(16rem,1fr))}"
    "figure{margin:0;border-top:4px solid var(--colour);background:#8882}"
    "img{display:block;width:100%;max-height:20rem;object-fit:contain}"
    "figcaption{padding:.4rem .5rem}"
    ".c0{--colour:#0072b2}.c1{--colour:#e69f00}.c2{--colour:#009e73}"
    ".c3{--colour:#cc79a7}.c4{--colour:#56b4e9}";

struct CuvReport
{
  gchar *path;
  GString *page;
  guint n_moments;
};

CuvTimeText
cuv_format_time (GstClockTime time)
{
  guint64 tenths = time / (GST_SECOND / 10);
  CuvTimeText result;

  g_snprintf (result.text, sizeof result.text, "%u:%02u:%02u.%u",
      (guint) (tenths / 36000), (guint) (tenths / 600 % 60),
      (guint) (tenths / 10 % 60), (guint) (tenths % 10));
  return result;
}

static void
add_text (
    GString *page, const gchar *before, const gchar *text, const gchar *after)
{
  g_autofree gchar *printable = cuv_make_printable (text);
  g_autofree gchar *escaped = g_markup_escape_text (printable, -1);

  g_string_append_printf (page, "%s%s%s", before, escaped, after);
}

static void
add_span (GString *page, const CuvReportMoment *moment)
{
  g_string_append (page, cuv_format_time (moment->begin).text);
  if (moment->end > moment->begin)
    g_string_append_printf (page, " to %s", cuv_format_time (moment->end).text);
}

CuvReport *
cuv_report_new (const gchar *path, const gchar *title)
{
  CuvReport *self = g_new0 (CuvReport, 1);

  self->path = g_strdup (path);
  self->page = g_string_new (
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" "
      "content=\"width=device-width,initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
      "'none'; img-src data:; style-src 'unsafe-inline'\">\n");
  add_text (self->page, "<title>", title, "</title>\n");
  g_string_append_printf (
      self->page, "<style>%s</style></head><body>\n", style);
  add_text (self->page, "<h1>", title, "</h1>\n");
  return self;
}

void
cuv_report_free (CuvReport *self)
{
  g_string_free (self->page, TRUE);
  g_free (self->path);
  g_free (self);
}

static guint
find_row (GPtrArray *kinds, const gchar *kind)
{
  guint row;

  if (g_ptr_array_find_with_equal_func (kinds, kind, g_str_equal, &row))
    return row;
  g_ptr_array_add (kinds, (gpointer) kind);
  return kinds->len - 1;
}

static void
add_row (CuvReport *self, const gchar *kind, guint row, const GArray *moments,
    GstClockTime duration)
{
  gdouble percent = 100.0 / (gdouble) MAX (duration, 1);

  add_text (self->page, "<div>", kind, "</div>");
  g_string_append_printf (
      self->page, "<div class=\"row c%u\">", row % N_COLOURS);
  for (guint i = 0; i < moments->len; i++) {
    const CuvReportMoment *moment =
        &g_array_index (moments, CuvReportMoment, i);

    if (!g_str_equal (moment->kind, kind))
      continue;
    g_string_append_printf (self->page,
        "<a href=\"#m%u\" style=\"left:%.3f%%;width:%.3f%%\" title=\"",
        self->n_moments + i, (gdouble) moment->begin * percent,
        (gdouble) (moment->end - moment->begin) * percent);
    add_span (self->page, moment);
    g_string_append (self->page, "\"></a>");
  }
  g_string_append (self->page, "</div>\n");
}

static void
add_timeline (CuvReport *self, const GPtrArray *kinds, const GArray *moments,
    GstClockTime duration)
{
  g_string_append (self->page, "<div class=\"timeline\">\n");
  for (guint row = 0; row < kinds->len; row++)
    add_row (self, kinds->pdata[row], row, moments, duration);
  g_string_append (self->page, "<div class=\"ticks\">");
  for (guint i = 0; i <= N_TICKS; i++)
    add_text (self->page, "<span>",
        cuv_format_time (duration * i / N_TICKS).text, "</span>");
  g_string_append (self->page, "</div></div>\n");
}

/* Relative, so that the page and the clips can be moved together. */
static void
add_link (CuvReport *self, const gchar *target)
{
  g_autofree gchar *from = g_canonicalize_filename (self->path, NULL);
  g_autofree gchar *to = g_canonicalize_filename (target, NULL);
  g_autofree gchar *escaped = NULL;
  gsize shared = 0;

  for (gsize i = 0; from[i] && from[i] == to[i]; i++) {
    if (from[i] == '/')
      shared = i + 1;
  }
  g_string_append (self->page, " <a href=\"");
  for (const gchar *at = from + shared; *at; at++) {
    if (*at == '/')
      g_string_append (self->page, "../");
  }
  escaped = g_uri_escape_string (to + shared, "/", FALSE);
  g_string_append_printf (self->page, "%s\">Clip</a>", escaped);
}

static void
add_card (CuvReport *self, const CuvReportMoment *moment, guint row)
{
  g_string_append_printf (self->page, "<figure id=\"m%u\" class=\"c%u\">",
      self->n_moments++, row % N_COLOURS);
  if (moment->thumbnail) {
    g_autofree gchar *picture =
        g_base64_encode (g_bytes_get_data (moment->thumbnail, NULL),
            g_bytes_get_size (moment->thumbnail));

    add_text (self->page, "<img alt=\"", moment->kind, "\" ");
    g_string_append_printf (
        self->page, "src=\"data:image/jpeg;base64,%s\">", picture);
  }
  g_string_append (self->page, "<figcaption><b>");
  add_span (self->page, moment);
  add_text (self->page, "</b><br>", moment->kind, "");
  if (moment->detail)
    add_text (self->page, ", ", moment->detail, "");
  if (moment->clip)
    add_link (self, moment->clip);
  g_string_append (self->page, "</figcaption></figure>\n");
}

void
cuv_report_add_video (CuvReport *self, const gchar *name, GstClockTime duration,
    const gchar *summary, const gchar *problem, const GArray *moments)
{
  g_autoptr (GPtrArray) kinds = g_ptr_array_new ();

  add_text (self->page, "<section><h2>", name, "</h2>\n");
  add_text (self->page, "<p>", summary, "</p>\n");
  if (problem)
    add_text (self->page, "<p class=\"problem\">", problem, "</p>\n");
  for (guint i = 0; i < moments->len; i++) {
    const CuvReportMoment *moment =
        &g_array_index (moments, CuvReportMoment, i);

    find_row (kinds, moment->kind);
    duration = MAX (duration, moment->end);
  }
  if (moments->len > 0)
    add_timeline (self, kinds, moments, duration);
  g_string_append (self->page, "<div class=\"cards\">\n");
  for (guint i = 0; i < moments->len; i++) {
    const CuvReportMoment *moment =
        &g_array_index (moments, CuvReportMoment, i);

    add_card (self, moment, find_row (kinds, moment->kind));
  }
  g_string_append (self->page, "</div></section>\n");
}

gboolean
cuv_report_write (CuvReport *self, GError **error)
{
  g_string_append (self->page, "</body></html>\n");
  return cuv_write_text (self->path, self->page, error);
}
