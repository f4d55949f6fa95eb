/* From a camera's address to its encoded streams. */
#pragma once

#include "watch/config.h"

/* Called from a streaming thread, with an unlinked pad. */
typedef void (*CuvStreamFunc) (GstPad *pad, GstCaps *caps, gpointer data);

gboolean cuv_source_add (GstElement *pipeline, const CuvCamera *camera,
    CuvStreamFunc on_stream, gpointer data, GError **error);
/* Links a stream's @pad to the `sink` of @entry. */
void cuv_source_link (const CuvCamera *camera, GstPad *pad, GstElement *entry);

gboolean cuv_source_has_sent (GstMessage *message);
/* Why the connection failed, from an error of its pipeline. It never has the
 * words of the source or the camera, which may quote the address. */
gchar *cuv_source_explain (const CuvCamera *camera, GstMessage *message);
