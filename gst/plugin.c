/* Registers the metas and the elements. */
#include "config.h"

#include "bgfg/gstcudabgfg.h"
#include "detect/gstcudafacedetect.h"
#include "detect/gstcudahaardetect.h"
#include "gate/gstcudavisiongate.h"
#include "json/gstcudavisionjson.h"
#include "meta/meta.h"
#include "overlay/gstcudavisionoverlay.h"
#include "record/gstcudavisionrecord.h"
#include "track/gstcudavisiontrack.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gst_cuda_vision_meta_register ();
#ifdef HAVE_ONNX
  if (!GST_ELEMENT_REGISTER (cudafacedetect, plugin))
    return FALSE;
#endif
  return GST_ELEMENT_REGISTER (cudabgfg, plugin) &&
      GST_ELEMENT_REGISTER (cudahaardetect, plugin) &&
      GST_ELEMENT_REGISTER (cudavisiontrack, plugin) &&
      GST_ELEMENT_REGISTER (cudavisionoverlay, plugin) &&
      GST_ELEMENT_REGISTER (cudavisiongate, plugin) &&
      GST_ELEMENT_REGISTER (cudavisionrecord, plugin) &&
      GST_ELEMENT_REGISTER (cudavisionjson, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
    "Background subtraction and cascade detection on CUDA", plugin_init,
    VERSION, "BSD", PACKAGE, "Unknown package origin")
