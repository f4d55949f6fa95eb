/* What the process uses. */
#pragma once

#include <gst/gst.h>

/* User and system time of all threads. */
gdouble bench_cpu_seconds (void);
gdouble bench_host_mib (void);
/* All that is in use on the GPU of @pipeline, by other processes too. 0 if the
 * pipeline has no CUDA context. */
gdouble bench_device_mib (GstElement *pipeline);
