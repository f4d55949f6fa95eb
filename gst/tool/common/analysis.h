/* The search for motion and crossings that `scan` and `watch` share:
 *
 *   decoder ! cudabgfg method=adaptive trigger=objects [! cudavisiontrack]
 *
 * All of it needs cuv_runtime_start(). */
#pragma once

#include "common/decoder.h"

typedef struct CuvSettings CuvSettings;

CuvSettings *cuv_settings_new (void);
CuvSettings *cuv_settings_copy (const CuvSettings *settings);
void cuv_settings_free (CuvSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvSettings, cuv_settings_free)

/* @name is a property of cudabgfg, or the tracker's `lines`, `anchor` or
 * `max-lost-time`. A later value replaces an earlier one. `n-threads` limits a
 * CPU decoder too. An unknown name is CUV_ERROR_NOT_FOUND. */
gboolean cuv_settings_set (CuvSettings *settings, const gchar *name,
    const gchar *text, GError **error);
/* The text that was set, or NULL. */
const gchar *cuv_settings_get (const CuvSettings *settings, const gchar *name);
/* Its `n_threads` is not used. With its turn, zones lie as a player shows. */
void cuv_settings_set_decoding (CuvSettings *settings, CuvDecoding decoding);
/* Finds what single values cannot show, such as two that contradict. */
gboolean cuv_settings_check (const CuvSettings *settings, GError **error);

/* A floating bin. Its `sink` takes one video stream, encoded or raw, and its
 * `src` gives the analysed frames and the events. Unless it is set, `downscale`
 * follows the frames' size. */
GstElement *cuv_analysis_new (const CuvSettings *settings, GError **error);
/* The bin's cudabgfg, which the bin owns. */
GstElement *cuv_analysis_get_subtractor (GstElement *analysis);
