/* A pipeline that reads a file's streams, still encoded, and is run to its end
 * by the thread that made it. */
#pragma once

#include "common/decoder.h"

typedef struct CuvReader CuvReader;

/* Errors give the cause alone, for the caller to put the file's name before. */
CuvReader *cuv_reader_new (const gchar *path, GError **error);
/* Stops the pipeline, after which no callback runs. */
void cuv_reader_free (CuvReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvReader, cuv_reader_free)

/* For a reader whose streams are written out again. It must not seek, and its
 * stream times lie later by the file's `start`. */
void cuv_reader_prepare_copy (CuvReader *self);

/* Add the rest of the pipeline to this. */
GstElement *cuv_reader_get_pipeline (CuvReader *self);
/* Where the first video stream goes. */
void cuv_reader_send_video (CuvReader *self, GstPad *sink);
/* Sends it to a new decoder instead, which the pipeline owns. */
GstElement *cuv_reader_add_decoder (
    CuvReader *self, CuvDecoding decoding, GError **error);
/* Where the next sound stream goes. Further ones are passed over. */
void cuv_reader_send_sound (CuvReader *self, GstPad *sink);

/* @func gets each element message, in the thread that posts it. */
typedef void (*CuvMessageFunc) (const GstStructure *fields, gpointer data);
void cuv_reader_listen (CuvReader *self, CuvMessageFunc func, gpointer data);
/* @func is called now and then with the share that has been read. */
typedef void (*CuvShareFunc) (gdouble share, gpointer data);
void cuv_reader_follow (CuvReader *self, CuvShareFunc func, gpointer data);

/* Runs until each sink has a buffer. */
gboolean cuv_reader_open (CuvReader *self, GError **error);
/* Only after opening. @stop may be GST_CLOCK_TIME_NONE. */
gboolean cuv_reader_seek (
    CuvReader *self, GstClockTime start, GstClockTime stop);
/* Runs to the end. CUV_ERROR_BAD_INPUT means that the file is damaged, and that
 * all before the damage has passed. */
gboolean cuv_reader_run (CuvReader *self, GError **error);
/* The same, but if the video ends well before @duration, it seeks to later and
 * later places until it finds more. */
gboolean cuv_reader_run_past_damage (
    CuvReader *self, GstClockTime duration, GError **error);
/* Whether a parser or decoder has passed over data that it could not use. The
 * decoded frames reached the stream time @end. */
gboolean cuv_reader_has_skipped (CuvReader *self, GstClockTime end);

/* As the file states it, once it is open, or GST_CLOCK_TIME_NONE. */
GstClockTime cuv_reader_get_duration (CuvReader *self);
/* The stream time that the sound has reached, or 0. */
GstClockTime cuv_reader_get_sound_end (CuvReader *self);

/* These belong to the reader, and the caps may be NULL. Some formats show a
 * sound stream only when it begins, so that list is whole only at the end. */
GstCaps *cuv_reader_get_video_caps (CuvReader *self);
GPtrArray *cuv_reader_get_sound_caps (CuvReader *self);
GstCaps *cuv_reader_get_container_caps (CuvReader *self);

/* The stream time of @buffer, which is passing @pad, or
 * GST_CLOCK_TIME_NONE. */
GstClockTime cuv_get_stream_time (GstPad *pad, GstBuffer *buffer);
/* That of @buffer, or else a usual one. */
GstClockTime cuv_get_frame_duration (GstBuffer *buffer);
