/* What a back end does for the face finder. */
#pragma once

#include "device/backend.h"
#include "network/job.h"

typedef struct
{
  gint lanes;
  /* @stem is NULL after the first layer. No job reads what another writes. */
  void (*run_layers) (
      CuvBackend *backend, const CuvLayerJobs *jobs, const CuvStem *stem);
  void (*select) (CuvBackend *backend, const CuvSelection *selection);
} CuvNetworkOps;

extern const CuvNetworkOps cuv_network_cpu_ops, cuv_network_cuda_ops;
