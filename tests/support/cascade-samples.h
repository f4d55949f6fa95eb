/* Small cascade files, as text. This needs GLib alone. */
#pragma once

#include <glib.h>

/* One 12x10 cascade in both forms, with a stump, a tree of three nodes, a
 * tilted feature and a weight that is not whole. */
extern const gchar test_new_xml[];
extern const gchar test_old_xml[];
/* 9x12, with a stump and a tree. */
extern const gchar test_lbp_xml[];

/* These have a window of 12x12. The first finds a bright square of a third of
 * the window's side, and the second takes every window that is not flat. */
extern const gchar test_spot_xml[];
extern const gchar test_greedy_xml[];

/* The files above that show the formats, and the first as .nvbin. */
#define TEST_N_SAMPLES 4
GBytes *test_cascade_sample (guint index);
