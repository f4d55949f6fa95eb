/* The passes over a frame, once for each back end. */
#pragma once

#include "background/adaptive/move.h"
#include "device/backend.h"

typedef void (*CuvAdaptivePass) (
    CuvBackend *backend, const CuvAdaptiveJob *job);

typedef struct
{
  CuvAdaptivePass classify, learn, render;
  void (*move) (CuvBackend *backend, const CuvAdaptiveMove *move);
} CuvAdaptiveOps;

extern const CuvAdaptiveOps cuv_adaptive_cpu_ops;
extern const CuvAdaptiveOps cuv_adaptive_cuda_ops;
