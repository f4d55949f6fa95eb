/* Parses the text of zones and lines. */
#include "mask/zones.h"

#include <math.h>
#include <string.h>

#define QUOTED_CHARACTERS 20
/* Far below a pixel of the largest frame, and far above rounding errors. */
#define SMALLEST_AREA 1e-12

typedef struct
{
  const gchar *noun, *shape, *example;
  guint fewest_points;
  const gchar *flaw; /* of one without extent */
  gboolean (*has_extent) (const CuvZone *zone);
} Kind;

typedef struct
{
  const Kind *kind;
  const gchar *text;
  const gchar *at;
  const gchar *end; /* of the zone being read */
  gchar **doubt;
  GError **error;
} Parser;

static gboolean fail (const Parser *parser, const gchar *place,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);

static gboolean
fail (const Parser *parser, const gchar *place, const gchar *format, ...)
{
  glong position = g_utf8_pointer_to_offset (parser->text, place) + 1;
  g_autofree gchar *rest = g_utf8_make_valid (place, -1);
  glong length = MIN (g_utf8_strlen (rest, -1), QUOTED_CHARACTERS);
  g_autofree gchar *quote = g_utf8_substring (rest, 0, length);
  g_autofree gchar *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (length > 0)
    g_set_error (parser->error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "%s, at character %ld (\"%s\")", cause, position, quote);
  else
    g_set_error (parser->error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "%s, at character %ld (the end)", cause, position);
  return FALSE;
}

static gboolean
skip_space (Parser *parser)
{
  const gchar *start = parser->at;

  while (g_unichar_isspace (g_utf8_get_char (parser->at)))
    parser->at = g_utf8_next_char (parser->at);
  return parser->at != start;
}

static gboolean
read_coordinate (Parser *parser, gdouble *value)
{
  gchar *end;

  skip_space (parser);
  *value = g_ascii_strtod (parser->at, &end);
  if (end == parser->at || isnan (*value))
    return fail (parser, parser->at,
        "expected a number (a %s looks like \"%s\")", parser->kind->noun,
        parser->kind->example);
  if (*value < 0 || *value > 1)
    return fail (parser, parser->at,
        "a coordinate is outside 0..1 (it is a share of the picture's width "
        "or height)");
  parser->at = end;
  return TRUE;
}

static gboolean
read_point (Parser *parser, CuvPoint *point)
{
  if (!read_coordinate (parser, &point->x))
    return FALSE;
  skip_space (parser);
  if (*parser->at != ',')
    return fail (parser, parser->at, "expected a comma between x and y");
  parser->at++;
  if (!read_coordinate (parser, &point->y))
    return FALSE;
  if (!skip_space (parser) && parser->at != parser->end)
    return fail (parser, parser->at,
        "expected a space between points, or a semicolon between %ss",
        parser->kind->noun);
  return TRUE;
}

/* Whether the point that was just read is the last on its line of text. */
static gboolean
ends_row (const Parser *parser)
{
  const gchar *at = parser->at;

  do {
    at = g_utf8_prev_char (at);
  } while (
      *at != '\n' && *at != '\r' && g_unichar_isspace (g_utf8_get_char (at)));
  return *at == '\n' || *at == '\r' || parser->at == parser->end;
}

static gboolean
read_points (Parser *parser, CuvZone *zone)
{
  const Kind *kind = parser->kind;
  CuvPoint points[CUV_MAX_ZONE_POINTS];
  guint n_points = 0, row_start = 0, n_whole_rows = 0;

  skip_space (parser);
  while (parser->at != parser->end) {
    if (n_points == CUV_MAX_ZONE_POINTS)
      return fail (parser, parser->at,
          "%s \"%s\" has too many points (the limit is %d)", kind->noun,
          zone->name, CUV_MAX_ZONE_POINTS);
    if (!read_point (parser, &points[n_points++]))
      return FALSE;
    if (ends_row (parser)) {
      n_whole_rows += n_points - row_start >= kind->fewest_points;
      row_start = n_points;
    }
  }
  if (n_whole_rows > 1 && !*parser->doubt)
    *parser->doubt = g_strdup_printf (
        "%s \"%s\" goes on after a line break, and is read as one %s. To "
        "separate %ss, put a semicolon between them",
        kind->noun, zone->name, kind->shape, kind->noun);
  zone->points = g_memdup2 (points, n_points * sizeof (CuvPoint));
  zone->n_points = n_points;
  return TRUE;
}

/* The name runs to the zone's last equals sign, so it may hold others. */
static gchar *
read_name (Parser *parser, guint place_in_list)
{
  const gchar *start = parser->at;
  const gchar *equals = g_strrstr_len (start, parser->end - start, "=");

  if (equals == NULL)
    return g_strdup_printf ("%u", place_in_list);
  parser->at = equals + 1;
  return g_strchomp (g_strndup (start, equals - start));
}

/* Without this, a forgotten semicolon would turn a zone into part of the next
 * one's name. */
static gboolean
check_semicolon (const Parser *parser, const gchar *name)
{
  const gchar *two_points = ",\\s*+[\\d.]++\\s++[\\d.]++\\s*+,";

  if (g_regex_match_simple (two_points, name, 0, 0))
    return fail (parser, parser->at - 1,
        "expected a semicolon before this %s's name", parser->kind->noun);
  return TRUE;
}

/* Unsigned triangles, as the halves of a figure of eight would cancel. */
static gboolean
has_area (const CuvZone *zone)
{
  const CuvPoint *p = zone->points;

  for (guint i = 2; i < zone->n_points; i++) {
    if (fabs ((p[i - 1].x - p[0].x) * (p[i].y - p[0].y) -
            (p[i - 1].y - p[0].y) * (p[i].x - p[0].x)) > SMALLEST_AREA)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_length (const CuvZone *line)
{
  const CuvPoint *p = line->points;

  for (guint i = 1; i < line->n_points; i++) {
    if (p[i].x != p[0].x || p[i].y != p[0].y)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_zone (Parser *parser, CuvZones *zones)
{
  const Kind *kind = parser->kind;
  const gchar *start = parser->at;
  CuvZone *zone;

  if (zones->n_zones == CUV_MAX_ZONES)
    return fail (parser, start, "too many %ss (the limit is %d)", kind->noun,
        CUV_MAX_ZONES);

  zone = &zones->zones[zones->n_zones++];
  zone->name = read_name (parser, zones->n_zones);
  if (zone->name[0] == '\0')
    return fail (parser, start, "expected a name before the equals sign");
  if (!check_semicolon (parser, zone->name))
    return FALSE;
  for (const CuvZone *other = zones->zones; other != zone; other++) {
    if (g_str_equal (other->name, zone->name))
      return fail (
          parser, start, "duplicate %s name \"%s\"", kind->noun, zone->name);
  }

  if (!read_points (parser, zone))
    return FALSE;
  if (zone->n_points < kind->fewest_points)
    return fail (parser, start,
        "%s \"%s\" has too few points (%u; a %s needs %u)", kind->noun,
        zone->name, zone->n_points, kind->shape, kind->fewest_points);
  if (!kind->has_extent (zone))
    return fail (
        parser, start, "%s \"%s\" has %s", kind->noun, zone->name, kind->flaw);
  return TRUE;
}

static CuvZones *
parse (const Kind *kind, const gchar *text, GError **error)
{
  g_autoptr (CuvZones) zones = g_atomic_rc_box_new0 (CuvZones);
  Parser parser = { .kind = kind, .doubt = &zones->doubt, .error = error };
  const gchar *invalid;

  zones->text = g_strdup (text ? text : "");
  zones->zones = g_new0 (CuvZone, CUV_MAX_ZONES);
  parser.text = parser.at = zones->text;
  if (!g_utf8_validate (parser.text, -1, &invalid)) {
    fail (&parser, invalid, "the text is not UTF-8");
    return NULL;
  }

  for (skip_space (&parser); *parser.at != '\0'; skip_space (&parser)) {
    parser.end = parser.at + strcspn (parser.at, ";");
    if (parser.at == parser.end)
      parser.at++;
    else if (!read_zone (&parser, zones))
      return NULL;
  }
  return g_steal_pointer (&zones);
}

CuvZones *
cuv_zones_parse (const gchar *text, GError **error)
{
  static const Kind polygons = { "zone", "polygon",
    "door=0.1,0.2 0.4,0.2 0.4,0.9", 3, "no area (its points are on one line)",
    has_area };

  return parse (&polygons, text, error);
}

CuvZones *
cuv_zones_parse_lines (const gchar *text, GError **error)
{
  static const Kind polylines = { "line", "line", "gate=0.4,0 0.4,1", 2,
    "no length (its points are the same)", has_length };

  return parse (&polylines, text, error);
}

CuvZones *
cuv_zones_ref (CuvZones *zones)
{
  return g_atomic_rc_box_acquire (zones);
}

static void
clear_zones (gpointer data)
{
  CuvZones *zones = data;

  for (guint i = 0; i < zones->n_zones; i++) {
    g_free (zones->zones[i].name);
    g_free (zones->zones[i].points);
  }
  g_free (zones->zones);
  g_free (zones->text);
  g_free (zones->doubt);
}

void
cuv_zones_unref (CuvZones *zones)
{
  g_atomic_rc_box_release_full (zones, clear_zones);
}
