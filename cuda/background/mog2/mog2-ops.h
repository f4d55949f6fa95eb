/* What each back end of MOG2 provides. */
#pragma once

#include "background/mog2/mog2-pixel.h"
#include "device/backend.h"

typedef struct
{
  void (*classify) (CuvBackend *backend, CuvMog2Arguments *arguments);
  void (*render) (CuvBackend *backend, CuvMog2RenderArguments *arguments);
} CuvMog2Ops;

extern const CuvMog2Ops cuv_mog2_cpu_ops;
extern const CuvMog2Ops cuv_mog2_cuda_ops;
