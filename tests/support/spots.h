/* Frames with bright squares, and the cascades that find them. */
#pragma once

#include "frame/frame.h"
#include "support/harness.h"

#define TEST_SPOTS_WIDTH 200
#define TEST_SPOTS_HEIGHT 80
#define TEST_SPOT_SIDE 12
#define TEST_N_SPOTS 3

/* Sets of spots. */
#define TEST_LEFT_SPOT 1
#define TEST_MIDDLE_SPOT 2
#define TEST_RIGHT_SPOT 4

/* The path of a file that holds the static @text, until the program ends. */
const gchar *test_cascade_file (const gchar *text);

/* @chain, in which each "DETECT" is a cudahaardetect that finds the spots, fed
 * with their frames. On CUDA the elements get them in CUDA memory. */
GstHarness *test_spots_harness (TestBackend backend, const gchar *chain);

/* NV12 frame number @index, at 25 frames a second. */
GstBuffer *test_spots_buffer (guint spots, guint index);
CuvRect test_spot_box (guint number);

/* The set of spots that lie in the middle of an object labelled "face". Fails
 * if such an object is anywhere else. */
guint test_spots_found (GstBuffer *buffer);
/* Pushes @buffer, and returns test_spots_found() of the result. */
guint test_spots_push (GstHarness *harness, GstBuffer *buffer);
/* Pushes a frame, and returns the number of its objects. */
guint test_spots_count (GstHarness *harness, guint spots, guint index);

GstCudaVisionObject test_get_object (GstBuffer *buffer, guint id);
