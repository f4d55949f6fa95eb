project('gst-cudavision', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0.1',
  default_options: ['c_std=c11', 'warning_level=2', 'debug=true', 'optimization=3'])

cc = meson.get_compiler('c')
fs = import('fs')

# Fused arithmetic would make the back ends differ from each other and OpenCV.
add_project_arguments('-ffp-contract=off', '-fvisibility=hidden',
  '-D_GNU_SOURCE', '-DGST_USE_UNSTABLE_API', '-Wno-unused-parameter',
  '-Wmissing-prototypes', '-Wshadow', '-Wvla',
  '-Werror=incompatible-pointer-types', language: 'c')

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.68', include_type: 'system')
gmodule_dep = dependency('gmodule-no-export-2.0', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version, include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system')
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: false, include_type: 'system')
math_dep = cc.find_library('m')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_version,
  required: get_option('cuda'), include_type: 'system')
have_cuda = nvcc.found() and gst_cuda_dep.found()

protobuf_dep = dependency('libprotobuf-c', required: get_option('onnx'), include_type: 'system')
protoc = find_program('protoc-c', required: get_option('onnx'))
have_onnx = protobuf_dep.found() and protoc.found()

curl_dep = dependency('libcurl', required: get_option('download'), include_type: 'system')
pango_dep = dependency('pangoft2', required: get_option('pango'), include_type: 'system')

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set('HAVE_CUDA', have_cuda)
config.set('HAVE_ONNX', have_onnx)
config.set('HAVE_CURL', curl_dep.found())
config.set('HAVE_PANGO', pango_dep.found())
config.set('HAVE_GST_ANALYTICS', gst_analytics_dep.found())
configure_file(output: 'config.h', configuration: config)
config_include = include_directories('.')

subdir('cuda')
subdir('gst')
if get_option('examples').allowed()
  subdir('examples')
endif
subdir('tests')

if have_cuda
  back_ends = 'CPU, and CUDA for ' + ' '.join(architectures)
elif get_option('cuda').disabled()
  back_ends = 'CPU only (the cuda option is disabled)'
else
  back_ends = 'CPU only (CUDA needs nvcc and gstreamer-cuda-1.0)'
endif
summary({
  'Back ends': back_ends,
  'GStreamer': gst_dep.version(),
  'Face network (needs protobuf-c)': have_onnx,
  'Model download (needs libcurl)': curl_dep.found(),
  'Text in the overlay (needs Pango)': pango_dep.found(),
  'GstAnalytics metadata': gst_analytics_dep.found(),
}, bool_yn: true)
