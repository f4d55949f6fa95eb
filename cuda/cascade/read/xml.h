/* The tree of an XML file, and the numbers in it. Errors give the line. */
#pragma once

#include <glib.h>

typedef struct CuvXml CuvXml;

struct CuvXml
{
  gchar *name;
  gchar *text; /* trimmed; NULL if it has children */
  CuvXml *first_child, *next;
  gint line;
};

/* Returns the <opencv_storage> element. */
CuvXml *cuv_xml_parse (const gchar *text, gsize size, GError **error);
void cuv_xml_free (CuvXml *xml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvXml, cuv_xml_free)

/* The first child of that name, or NULL. Only get sets an error then. */
const CuvXml *cuv_xml_find (const CuvXml *xml, const gchar *name);
const CuvXml *cuv_xml_get (
    const CuvXml *xml, const gchar *name, GError **error);

/* Whether its text is @word, bare or in double quotes. */
gboolean cuv_xml_is_word (const CuvXml *xml, const gchar *word);

guint cuv_xml_count_children (const CuvXml *xml);
guint cuv_xml_count_words (const CuvXml *xml);

/* Reads exactly @count numbers, all finite in single precision. */
gboolean cuv_xml_read_numbers (
    const CuvXml *xml, gdouble *numbers, guint count, GError **error);
/* Checks that @number, the @meaning that @xml gives, is whole and in range. */
gboolean cuv_xml_check_integer (const CuvXml *xml, const gchar *meaning,
    gdouble number, gint64 low, gint64 high, GError **error);

/* These read the one number in the child @name. */
gboolean cuv_xml_get_float (
    const CuvXml *xml, const gchar *name, gfloat *value, GError **error);
gboolean cuv_xml_get_int (const CuvXml *xml, const gchar *name, gint low,
    gint high, gint *value, GError **error);
