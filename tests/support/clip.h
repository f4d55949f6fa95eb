/* Real video for the C tests: the sample clips of OpenCV, as BGR frames. */
#pragma once

#include "support/picture.h"

typedef enum
{
  TEST_CLIP_VTEST, /* people who cross a square, 768x576 */
  TEST_CLIP_MEGAMIND, /* cartoon faces, 720x528, 270 frames */
} TestClipName;

typedef struct
{
  gint width, height;
  guint n_frames;
  GBytes *frames;
} TestClip;

/* The first @n_frames, from NAME.bgr in the clips' folder if a host without
 * ffmpeg was prepared so, and else from NAME.avi. Fails the test otherwise. */
TestClip *test_clip_new (TestClipName name, guint n_frames);
void test_clip_free (TestClip *clip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestClip, test_clip_free)

/* Rows of 3 * width bytes, which is also GStreamer's stride for them. */
const guint8 *test_clip_frame (const TestClip *clip, guint index);
/* A copy of the frame, with its timestamp at 25 frames a second. */
GstBuffer *test_clip_buffer (const TestClip *clip, guint index);
/* Fills a BGR picture with the frame's top left corner, repeating the frame if
 * the picture is larger, and uploads it. */
void test_clip_fill_picture (
    const TestClip *clip, guint index, TestPicture *picture);
