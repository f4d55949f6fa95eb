/* What GstCuda must find in a driver, and nothing here needs. */
#define CUDA_ERROR_NOT_SUPPORTED 801

static int
refuse (void)
{
  return CUDA_ERROR_NOT_SUPPORTED;
}

#define UNSUPPORTED(name) \
  int name (void) __attribute__ ((alias ("refuse"), visibility ("default")))

UNSUPPORTED (cuCtxDisablePeerAccess);
UNSUPPORTED (cuCtxEnablePeerAccess);
UNSUPPORTED (cuCtxGetLimit);
UNSUPPORTED (cuCtxSetLimit);
UNSUPPORTED (cuDeviceCanAccessPeer);
UNSUPPORTED (cuDeviceGetUuid);
UNSUPPORTED (cuGLGetDevices_v2);
UNSUPPORTED (cuGraphicsGLRegisterBuffer);
UNSUPPORTED (cuGraphicsGLRegisterImage);
UNSUPPORTED (cuGraphicsMapResources);
UNSUPPORTED (cuGraphicsResourceGetMappedPointer_v2);
UNSUPPORTED (cuGraphicsResourceSetMapFlags_v2);
UNSUPPORTED (cuGraphicsSubResourceGetMappedArray);
UNSUPPORTED (cuGraphicsUnmapResources);
UNSUPPORTED (cuGraphicsUnregisterResource);
UNSUPPORTED (cuIpcCloseMemHandle);
UNSUPPORTED (cuIpcGetEventHandle);
UNSUPPORTED (cuIpcGetMemHandle);
UNSUPPORTED (cuIpcOpenEventHandle);
UNSUPPORTED (cuIpcOpenMemHandle);
UNSUPPORTED (cuMemcpyDtoD_v2);
UNSUPPORTED (cuMemcpyDtoDAsync_v2);
UNSUPPORTED (cuMemcpyDtoH_v2);
UNSUPPORTED (cuMemcpyDtoHAsync_v2);
UNSUPPORTED (cuMemcpyHtoD_v2);
UNSUPPORTED (cuMemcpyHtoDAsync_v2);
UNSUPPORTED (cuMemsetD2D8_v2);
UNSUPPORTED (cuMemsetD2D8Async);
UNSUPPORTED (cuMemsetD2D16_v2);
UNSUPPORTED (cuMemsetD2D16Async);
UNSUPPORTED (cuMemsetD2D32_v2);
UNSUPPORTED (cuMemsetD2D32Async);
UNSUPPORTED (cuTexObjectCreate);
UNSUPPORTED (cuTexObjectDestroy);
