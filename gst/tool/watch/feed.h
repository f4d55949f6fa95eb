/* The pipeline of one connection to a camera:
 *
 *   source ! parsebin ! tee ! queue ! analysis ! rec.trigger
 *                       tee. ! queue ! rec.video
 *            parsebin ! queue ! rec.audio
 */
#pragma once

#include "watch/archive.h"

typedef struct CuvFeed CuvFeed;

CuvFeed *cuv_feed_new (const CuvCamera *camera, CuvDecoding decoding,
    CuvArchive *archive, GError **error);
void cuv_feed_free (CuvFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFeed, cuv_feed_free)

/* A failure is an error on the bus. The first frame to reach the analysis is
 * the application message `connected`, ahead of every event. */
void cuv_feed_start (CuvFeed *feed);
GstBus *cuv_feed_get_bus (CuvFeed *feed);
/* After such an error the analysis goes on, but no more clips are saved. */
gboolean cuv_feed_is_clip_error (CuvFeed *feed, GstMessage *message);
/* Whether the error @message came from behind the source, and before the GPU's
 * decoder gave a frame. */
gboolean cuv_feed_is_refused_by_gpu (CuvFeed *feed, GstMessage *message);
/* When a frame was last decoded, in GLib's monotonic time, or 0. */
gint64 cuv_feed_get_last_frame_time (CuvFeed *feed);

/* Ends the streams behind the source, which may be frozen, so that events and
 * clips are closed. */
void cuv_feed_end (CuvFeed *feed);
/* Ends the stream behind the decoder, for when that has failed or is far
 * behind. */
void cuv_feed_end_analysis (CuvFeed *feed);
