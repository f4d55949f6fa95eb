/* The readers of the three file formats. Their errors give the cause alone. */
#pragma once

#include "cascade/model/cascade.h"
#include "cascade/read/xml.h"

CuvCascade *cuv_cascade_read_traincascade_xml (
    const CuvXml *xml, GError **error);
CuvCascade *cuv_cascade_read_haartraining_xml (
    const CuvXml *xml, GError **error);

gboolean cuv_cascade_is_nvbin (const guint8 *data, gsize size);
CuvCascade *cuv_cascade_read_nvbin (
    const guint8 *data, gsize size, GError **error);

/* Checks the counts of @draft against the limits, without reading its arrays.
 */
gboolean cuv_cascade_check_counts (const CuvCascade *draft, GError **error);
