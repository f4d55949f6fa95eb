/* The passes over a frame, once for each back end. */
#pragma once

#include "background/adaptive/job.h"
#include "device/backend.h"

typedef void (*CuvAdaptivePass) (
    CuvBackend *backend, const CuvAdaptiveJob *job);

typedef struct
{
  CuvAdaptivePass classify, learn, render;
} CuvAdaptivePasses;

extern const CuvAdaptivePasses cuv_adaptive_cpu_passes;
extern const CuvAdaptivePasses cuv_adaptive_cuda_passes;
