/* Reads the frames of the sample clips. */
#define _POSIX_C_SOURCE 200809L /* popen() */

#include "support/clip.h"

#include <stdio.h>

#include "support/suite.h"

#define FRAME_RATE 25

typedef struct
{
  const gchar *raw, *encoded;
  gint width, height;
  const gchar *decoder_flags; /* as when the reference results were recorded */
} Source;

static const Source sources[] = {
  [TEST_CLIP_VTEST] = { "vtest.bgr", "vtest.avi", 768, 576, "+bitexact" },
  [TEST_CLIP_MEGAMIND] = { "Megamind.bgr", "Megamind.avi", 720, 528, "0" },
};

static gsize
frame_size (const TestClip *clip)
{
  return (gsize) clip->width * clip->height * 3;
}

static GBytes *
decode (const Source *source, guint n_frames, gsize size)
{
  g_autofree gchar *path = g_shell_quote (test_clip_path (source->encoded));
  g_autofree gchar *command = g_strdup_printf (
      "ffmpeg -nostdin -v error -flags %s -i %s -an -fps_mode passthrough "
      "-frames:v %u -f rawvideo -pix_fmt bgr24 -",
      source->decoder_flags, path, n_frames);
  guint8 *frames = g_malloc (size);
  FILE *ffmpeg = popen (command, "r");

  g_assert_nonnull (ffmpeg);
  size = fread (frames, 1, size, ffmpeg);
  fail_if (pclose (ffmpeg) != 0, "failed: %s", command);
  return g_bytes_new_take (frames, size);
}

TestClip *
test_clip_new (TestClipName name, guint n_frames)
{
  const Source *source = &sources[name];
  g_autoptr (GMappedFile) raw =
      g_mapped_file_new (test_clip_path (source->raw), FALSE, NULL);
  TestClip *clip = g_new (TestClip, 1);

  *clip = (TestClip){ source->width, source->height, n_frames, NULL };
  clip->frames = raw ? g_mapped_file_get_bytes (raw)
                     : decode (source, n_frames, n_frames * frame_size (clip));
  fail_if (g_bytes_get_size (clip->frames) < n_frames * frame_size (clip),
      "%s has fewer than %u frames", source->encoded, n_frames);
  return clip;
}

void
test_clip_free (TestClip *clip)
{
  g_bytes_unref (clip->frames);
  g_free (clip);
}

const guint8 *
test_clip_frame (const TestClip *clip, guint index)
{
  const guint8 *frames = g_bytes_get_data (clip->frames, NULL);

  g_assert_cmpuint (index, <, clip->n_frames);
  return frames + index * frame_size (clip);
}

GstBuffer *
test_clip_buffer (const TestClip *clip, guint index)
{
  GstBuffer *buffer =
      gst_buffer_new_memdup (test_clip_frame (clip, index), frame_size (clip));

  GST_BUFFER_DURATION (buffer) = GST_SECOND / FRAME_RATE;
  GST_BUFFER_PTS (buffer) = index * GST_BUFFER_DURATION (buffer);
  return buffer;
}

void
test_clip_fill_picture (const TestClip *clip, guint index, TestPicture *picture)
{
  const GstVideoInfo *info = &picture->info;
  const guint8 *frame = test_clip_frame (clip, index);

  fail_unless (GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_BGR);
  for (gint y = 0; y < info->height; y++) {
    guint8 *row = picture->bytes + info->offset[0] + y * info->stride[0];

    for (gint x = 0; x < info->width; x += clip->width)
      memcpy (row + 3 * x, frame + 3 * (y % clip->height) * clip->width,
          3 * (gsize) MIN (clip->width, info->width - x));
  }
  test_picture_upload (picture);
}
