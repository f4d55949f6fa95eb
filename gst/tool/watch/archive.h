/* The cameras' clips on disk: their names, and deleting the old ones. Any
 * thread may call these. */
#pragma once

#include "watch/config.h"

typedef struct CuvArchive CuvArchive;

/* @cameras must outlive it. */
CuvArchive *cuv_archive_new (GPtrArray *cameras);
void cuv_archive_free (CuvArchive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvArchive, cuv_archive_free)

/* Makes the camera's folder, and checks that it can be written. */
gboolean cuv_archive_prepare (const CuvCamera *camera, GError **error);

/* A free path for a clip that starts now, which is not deleted until it is
 * closed. @ending is "mp4" or "mkv". */
gchar *cuv_archive_open_clip (
    CuvArchive *archive, const CuvCamera *camera, const gchar *ending);
/* A @path of NULL closes all of the camera's clips. */
void cuv_archive_close_clip (
    CuvArchive *archive, const CuvCamera *camera, const gchar *path);

/* Applies `keep-days` and `max-disk`. Only one thread may call these two. */
void cuv_archive_prune (CuvArchive *archive);
/* The same, if a clip was closed or some time has passed. Call it often. */
void cuv_archive_prune_when_due (CuvArchive *archive);
