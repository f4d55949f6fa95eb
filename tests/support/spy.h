/* Stands between the CUDA driver and the whole program, to count calls and to
 * make one fail. A test that uses any of this gets it from the start. */
#pragma once

#include <glib.h>

typedef enum
{
  TEST_ALLOCATION, /* of device or pinned memory */
  TEST_RELEASE,
  TEST_LAUNCH,
  TEST_GRAPH_CHANGE, /* a step in making or updating one */
  TEST_N_CALLS,
} TestDriverCall;

typedef struct
{
  guint calls[TEST_N_CALLS]; /* that succeeded */
  gsize downloaded_bytes;
} TestDriverUse;

TestDriverUse test_spy_read (void);

/* Lets @n_spared such calls through, and refuses the next. */
void test_spy_refuse (TestDriverCall call, guint n_spared);
/* Returns whether that call came. If not, it will not be refused any more. */
gboolean test_spy_has_refused (void);

/* From now on the driver claims this version of CUDA, such as 12040. */
void test_spy_pose_as_cuda (gint version);
