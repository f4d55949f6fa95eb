/* Made-up objects, for timing the elements that read them. */
#pragma once

#include "bench.h"

/* From now on, each buffer that passes @pad gets the crowd of @frames. */
void bench_crowd_attach (GstPad *pad, const BenchFrames *frames);
