/* A libnvcuvid that decodes nothing. Without one, nvcodec does not register
 * cudaupload either. */
#include "emulator/unsupported.h"

UNSUPPORTED (cuvidCreateDecoder);
UNSUPPORTED (cuvidCreateVideoParser);
UNSUPPORTED (cuvidCtxLock);
UNSUPPORTED (cuvidCtxLockCreate);
UNSUPPORTED (cuvidCtxLockDestroy);
UNSUPPORTED (cuvidCtxUnlock);
UNSUPPORTED (cuvidDecodePicture);
UNSUPPORTED (cuvidDestroyDecoder);
UNSUPPORTED (cuvidDestroyVideoParser);
UNSUPPORTED (cuvidGetDecoderCaps);
UNSUPPORTED (cuvidMapVideoFrame64);
UNSUPPORTED (cuvidParseVideoData);
UNSUPPORTED (cuvidReconfigureDecoder);
UNSUPPORTED (cuvidUnmapVideoFrame64);
