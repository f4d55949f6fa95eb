/* Parses the text of zones. */
#include "mask/zones.h"

#include <math.h>
#include <string.h>

#define QUOTED_CHARACTERS 20
/* Far below a pixel of the largest frame, and far above rounding errors. */
#define SMALLEST_AREA 1e-12

typedef struct
{
  const gchar *text;
  const gchar *at;
  const gchar *end; /* of the zone being read */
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
        "expected a number (a zone looks like \"door=0.1,0.2 0.4,0.2 "
        "0.4,0.9\")");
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
        "expected a space between points, or a semicolon between zones");
  return TRUE;
}

static gboolean
read_points (Parser *parser, CuvZone *zone)
{
  CuvPoint points[CUV_MAX_ZONE_POINTS];
  guint n_points = 0;

  skip_space (parser);
  while (parser->at != parser->end) {
    if (n_points == CUV_MAX_ZONE_POINTS)
      return fail (parser, parser->at,
          "zone \"%s\" has too many points (the limit is %d)", zone->name,
          CUV_MAX_ZONE_POINTS);
    if (!read_point (parser, &points[n_points++]))
      return FALSE;
  }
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
    return fail (
        parser, parser->at - 1, "expected a semicolon before this zone's name");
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
read_zone (Parser *parser, CuvZones *zones)
{
  const gchar *start = parser->at;
  CuvZone *zone;

  if (zones->n_zones == CUV_MAX_ZONES)
    return fail (
        parser, start, "too many zones (the limit is %d)", CUV_MAX_ZONES);

  zone = &zones->zones[zones->n_zones++];
  zone->name = read_name (parser, zones->n_zones);
  if (zone->name[0] == '\0')
    return fail (parser, start, "expected a name before the equals sign");
  if (!check_semicolon (parser, zone->name))
    return FALSE;
  for (const CuvZone *other = zones->zones; other != zone; other++) {
    if (g_str_equal (other->name, zone->name))
      return fail (parser, start, "duplicate zone name \"%s\"", zone->name);
  }

  if (!read_points (parser, zone))
    return FALSE;
  if (zone->n_points < 3)
    return fail (parser, start,
        "zone \"%s\" has too few points (%u; a polygon needs 3)", zone->name,
        zone->n_points);
  if (!has_area (zone))
    return fail (parser, start,
        "zone \"%s\" has no area (its points are on one line)", zone->name);
  return TRUE;
}

CuvZones *
cuv_zones_parse (const gchar *text, GError **error)
{
  g_autoptr (CuvZones) zones = g_atomic_rc_box_new0 (CuvZones);
  Parser parser = { .error = error };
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
}

void
cuv_zones_unref (CuvZones *zones)
{
  g_atomic_rc_box_release_full (zones, clear_zones);
}
