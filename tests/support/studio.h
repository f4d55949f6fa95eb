/* Drives the three pads of cudavisionrecord from one thread, in a folder of its
 * own. Times are in tenths of a second, with a frame at each and a key frame at
 * each tenth. A frame holds nothing but its number. */
#pragma once

#include "support/pipeline.h"

#define TEST_TICK (100 * GST_MSECOND)

typedef struct
{
  gchar *folder;
  GstElement *pipeline, *recorder;
  GstPad *video, *audio, *trigger; /* sources; `audio` once there is sound */
  gsize frame_size;
  gboolean is_live;
  GString *clips, *warnings; /* of the messages so far */
} TestStudio;

/* Playing. `location` is %d.mkv in the folder, unless @properties say
 * otherwise. */
TestStudio *test_studio_new (const gchar *properties);
/* Removes the folder. */
void test_studio_free (TestStudio *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestStudio, test_studio_free)

/* Asks for the pad `audio`, and starts its stream. */
void test_studio_add_sound (TestStudio *self, const gchar *caps);

/* Each from @first up to @end. The last feeds video and trigger in step. */
GstFlowReturn test_studio_film (TestStudio *self, guint first, guint end);
void test_studio_sound (TestStudio *self, guint first, guint end);
void test_studio_analyse (TestStudio *self, guint first, guint end);
void test_studio_play (TestStudio *self, guint first, guint end);

void test_studio_begin (TestStudio *self, guint time);
void test_studio_finish (TestStudio *self, guint time);
/* Ends all streams, and waits for the pipeline's end. */
void test_studio_end (TestStudio *self);

/* @clips lists those that were announced since the last call, by the frames in
 * their files, as in "0.mkv:10-55 ". An error on the bus fails. */
void test_studio_expect (TestStudio *self, const gchar *clips);
/* Since the last call there was one warning, with @words; or none, for NULL. */
void test_studio_expect_warning (TestStudio *self, const gchar *words);

gchar *test_studio_path (TestStudio *self, const gchar *name);
/* The runs of frames ('v') or of sound ('a') in a file, as in "10-55". */
gchar *test_studio_read (TestStudio *self, const gchar *name, gchar kind);
