/* Pictures for tests of the algorithms, in any format and on either back end.
 */
#pragma once

#include <gst/video/video.h>

#include "device/backend.h"
#include "frame/frame.h"

extern const GstVideoFormat test_formats[];
extern const guint test_n_formats;

typedef struct
{
  GstVideoInfo info;
  guint8 *bytes; /* info.size of them, in ordinary memory */
  CuvFrame host; /* describes those bytes */
  CuvFrame frame; /* describes their copy in back-end memory */
  CuvBackend *backend;
  guint8 *copy;
} TestPicture;

/* Each row has @padding bytes more than GStreamer would give it. */
TestPicture *test_picture_new (CuvBackend *backend, GstVideoFormat format,
    gint width, gint height, gint padding);
void test_picture_free (TestPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPicture, test_picture_free)

void test_picture_upload (TestPicture *picture);
void test_picture_download (TestPicture *picture);

/* These fill the bytes, and upload them. */
void test_picture_fill_noise (TestPicture *picture, guint32 seed);
void test_picture_fill_scene (TestPicture *picture, guint32 seed, guint index);

/* Draws frame @index of a seeded scene into ordinary memory: a textured
 * background with sensor noise, a moving block, and the block's shadow. */
void test_draw_scene (const CuvFrame *frame, guint32 seed, guint index);

/* Waits for @backend, and returns a copy of its @memory to g_free(). */
gpointer test_download (CuvBackend *backend, gconstpointer memory, gsize size);

/* Describes @bytes, which are laid out as @info says. */
CuvFrame test_describe_bytes (const GstVideoInfo *info, guint8 *bytes);
