/* Reads XML as leniently as OpenCV does. */
#include "cascade/read/xml.h"

#include <math.h>
#include <string.h>

#include "cascade/model/cascade.h"
#include "file/refuse.h"

#define ROOT_NAME "opencv_storage"
#define WHITE_SPACE " \t\r\n"
#define QUOTED_BYTES 40
/* An HTML doctype or tag, after any XML declaration and comments. */
#define WEB_PAGE "^(?>\\s+|<\\?.*?\\?>|<!--.*?-->)*+<(!doctype\\s+)?html\\b"

typedef struct
{
  CuvXml *root;
  CuvXml *open[CUV_CASCADE_MAX_NESTING];
  CuvXml **link; /* where the next element is hung */
  guint depth, n_elements;
  GString *text;
} Parser;

/* The start of a piece of the file, fit for a message. */
static gchar *
quote (const gchar *text, gsize length)
{
  return g_utf8_make_valid (text, (gssize) MIN (length, QUOTED_BYTES));
}

static gboolean
check_element (const Parser *parser, const gchar *name, GError **error)
{
  if (parser->depth == 0 && parser->root)
    return CUV_REFUSE (error, "more XML follows the end of <" ROOT_NAME ">");
  if (parser->depth == 0 && !g_str_equal (name, ROOT_NAME)) {
    g_autofree gchar *start = quote (name, strlen (name));

    return CUV_REFUSE (error,
        "it is not a cascade: its XML starts with <%s>, not <" ROOT_NAME ">",
        start);
  }
  if (parser->depth == CUV_CASCADE_MAX_NESTING)
    return CUV_REFUSE (error, "its XML is nested deeper than the limit of %d",
        CUV_CASCADE_MAX_NESTING);
  if (parser->n_elements == CUV_CASCADE_MAX_XML_ELEMENTS)
    return CUV_REFUSE (error, "it has more XML elements than the limit of %d",
        CUV_CASCADE_MAX_XML_ELEMENTS);
  return TRUE;
}

static void
start_element (GMarkupParseContext *context, const gchar *name,
    G_GNUC_UNUSED const gchar **attributes, G_GNUC_UNUSED const gchar **values,
    gpointer data, GError **error)
{
  Parser *parser = data;
  CuvXml *xml;
  gint column;

  if (!check_element (parser, name, error))
    return;
  xml = g_new0 (CuvXml, 1);
  xml->name = g_strdup (name);
  /* GMarkup has already counted a line break that follows the tag. */
  g_markup_parse_context_get_position (context, &xml->line, &column);
  xml->line -= column == 1;

  *parser->link = xml;
  parser->link = &xml->first_child;
  parser->open[parser->depth++] = xml;
  parser->n_elements++;
  g_string_truncate (parser->text, 0);
}

static void
end_element (G_GNUC_UNUSED GMarkupParseContext *context,
    G_GNUC_UNUSED const gchar *name, gpointer data,
    G_GNUC_UNUSED GError **error)
{
  Parser *parser = data;
  CuvXml *xml = parser->open[--parser->depth];

  if (!xml->first_child)
    xml->text = g_strstrip (g_strdup (parser->text->str));
  parser->link = &xml->next;
}

/* A comment between two pieces of text separates numbers, as in OpenCV. */
static void
add_text (G_GNUC_UNUSED GMarkupParseContext *context, const gchar *text,
    gsize length, gpointer data, G_GNUC_UNUSED GError **error)
{
  Parser *parser = data;

  g_string_append_len (parser->text, text, (gssize) length);
  g_string_append_c (parser->text, ' ');
}

/* The first "<!" or "<?" that nothing closes, or NULL. GMarkup takes all that
 * follows for its content. */
static const gchar *
find_open_markup (const gchar *text)
{
  static const gchar *const pairs[][2] = { { "<!--", "-->" },
    { "<![CDATA[", "]]>" }, { "<!DOCTYPE", ">" }, { "<?", "?>" } };

  for (; (text = strchr (text, '<')); text++) {
    const gchar *end = NULL;

    if (text[1] != '!' && text[1] != '?')
      continue;
    for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
      if (strncmp (text, pairs[i][0], strlen (pairs[i][0])) != 0)
        continue;
      for (end = text;
           *end && strncmp (end, pairs[i][1], strlen (pairs[i][1])) != 0;)
        end++;
    }
    if (!end || !*end)
      return text;
    text = end;
  }
  return NULL;
}

/* For a text in which the parser did not come to the end of the root. */
static gboolean
refuse_unfinished (const gchar *text, gint last_line, GError **error)
{
  const gchar *markup = find_open_markup (text);
  g_autofree gchar *start = NULL;
  gint line = 1;

  if (!markup || !strstr (markup, "</" ROOT_NAME))
    return CUV_REFUSE (error,
        "it is cut off: it ends on line %d, without </" ROOT_NAME ">",
        last_line);
  for (; text < markup; text++)
    line += *text == '\n';
  if (g_str_has_prefix (markup, "<!-"))
    return CUV_REFUSE (error, "line %d: a comment %s", line,
        markup[3] == '-' ? "is never closed with \"-->\""
                         : "opens with \"<!-\" instead of \"<!--\"");
  start = quote (markup, strcspn (markup, WHITE_SPACE));
  return CUV_REFUSE (error,
      "line %d: \"%s\" is neither a comment, which opens with \"<!--\", nor "
      "complete markup",
      line, start);
}

static gboolean
run_parser (Parser *parser, const gchar *text, GError **error)
{
  static const GMarkupParser callbacks = {
    .start_element = start_element, .end_element = end_element, .text = add_text
  };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (
      &callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, parser, NULL);
  g_autoptr (GError) cause = NULL;
  gint line;

  if (g_regex_match_simple (
          WEB_PAGE, text, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0))
    return CUV_REFUSE (error,
        "it is a web page (HTML), not a cascade; download the raw file "
        "instead");
  if (!g_markup_parse_context_parse (context, text, -1, &cause)) {
    g_autofree gchar *message = g_utf8_make_valid (cause->message, -1);

    return CUV_REFUSE (error, "%s%s",
        cause->domain == CUV_ERROR ? "" : "its XML is damaged: ", message);
  }
  g_markup_parse_context_get_position (context, &line, NULL);
  if (!parser->root || parser->depth > 0)
    return refuse_unfinished (text, line, error);
  return TRUE;
}

CuvXml *
cuv_xml_parse (const gchar *text, gsize size, GError **error)
{
  /* As in OpenCV, a NUL ends the text, and unused text may be any bytes. */
  const gchar *nul = memchr (text, '\0', size);
  g_autofree gchar *valid =
      g_utf8_make_valid (text, nul ? nul - text : (gssize) size);
  g_autoptr (GString) pending = g_string_new (NULL);
  Parser parser = { .link = &parser.root, .text = pending };

  if (!run_parser (&parser, valid, error))
    g_clear_pointer (&parser.root, cuv_xml_free);
  return parser.root;
}

void
cuv_xml_free (CuvXml *xml) // NOLINT(misc-no-recursion): nesting is limited
{
  while (xml) {
    CuvXml *next = xml->next;

    cuv_xml_free (xml->first_child);
    g_free (xml->name);
    g_free (xml->text);
    g_free (xml);
    xml = next;
  }
}

const CuvXml *
cuv_xml_find (const CuvXml *xml, const gchar *name)
{
  const CuvXml *child = xml->first_child;

  while (child && !g_str_equal (child->name, name))
    child = child->next;
  return child;
}

const CuvXml *
cuv_xml_get (const CuvXml *xml, const gchar *name, GError **error)
{
  const CuvXml *child = cuv_xml_find (xml, name);

  if (!child)
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FILE,
        "line %d: <%s> has no <%s>", xml->line, xml->name, name);
  return child;
}

gboolean
cuv_xml_is_word (const CuvXml *xml, const gchar *word)
{
  g_autofree gchar *quoted = g_strconcat ("\"", word, "\"", NULL);

  return g_strcmp0 (xml->text, word) == 0 || g_strcmp0 (xml->text, quoted) == 0;
}

guint
cuv_xml_count_children (const CuvXml *xml)
{
  guint count = 0;

  for (const CuvXml *child = xml->first_child; child; child = child->next)
    count++;
  return count;
}

/* Accepts the end of the text. */
static const gchar *
next_word (const gchar *word)
{
  word += strcspn (word, WHITE_SPACE);
  return word + strspn (word, WHITE_SPACE);
}

guint
cuv_xml_count_words (const CuvXml *xml)
{
  guint count = 0;

  for (const gchar *word = xml->text; word && *word; word = next_word (word))
    count++;
  return count;
}

gboolean
cuv_xml_read_numbers (
    const CuvXml *xml, gdouble *numbers, guint count, GError **error)
{
  const gchar *word = xml->text;
  guint found = cuv_xml_count_words (xml);

  if (found != count)
    return CUV_REFUSE (error, "line %d: <%s> has %u numbers instead of %u",
        xml->line, xml->name, found, count);
  for (guint i = 0; i < count; i++, word = next_word (word)) {
    gsize length = strcspn (word, WHITE_SPACE);
    gchar *end;

    numbers[i] = g_ascii_strtod (word, &end);
    if (end != word + length || !isfinite ((gfloat) numbers[i])) {
      g_autofree gchar *start = quote (word, length);

      return CUV_REFUSE (error,
          "line %d: \"%s\" in <%s> is not a finite number", xml->line, start,
          xml->name);
    }
  }
  return TRUE;
}

gboolean
cuv_xml_check_integer (const CuvXml *xml, const gchar *meaning, gdouble number,
    gint64 low, gint64 high, GError **error)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean whole = number == floor (number);

  if (whole && number >= (gdouble) low && number <= (gdouble) high)
    return TRUE;
  g_ascii_formatd (text, sizeof (text), "%.12g", number);
  if (!whole)
    return CUV_REFUSE (error, "line %d: the %s %s is not a whole number",
        xml->line, meaning, text);
  return CUV_REFUSE (error,
      "line %d: the %s %s is out of range (the limits are %" G_GINT64_FORMAT
      " to %" G_GINT64_FORMAT ")",
      xml->line, meaning, text, low, high);
}

gboolean
cuv_xml_get_float (
    const CuvXml *xml, const gchar *name, gfloat *value, GError **error)
{
  const CuvXml *child = cuv_xml_get (xml, name, error);
  gdouble number;

  if (!child || !cuv_xml_read_numbers (child, &number, 1, error))
    return FALSE;
  *value = (gfloat) number;
  return TRUE;
}

gboolean
cuv_xml_get_int (const CuvXml *xml, const gchar *name, gint low, gint high,
    gint *value, GError **error)
{
  const CuvXml *child = cuv_xml_get (xml, name, error);
  gdouble number;

  if (!child || !cuv_xml_read_numbers (child, &number, 1, error) ||
      !cuv_xml_check_integer (child, name, number, low, high, error))
    return FALSE;
  *value = (gint) number;
  return TRUE;
}
