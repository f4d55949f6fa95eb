element_sources = []
element_deps = [algorithms_dep, gst_dep, gst_base_dep, gst_video_dep, gst_analytics_dep, json_dep]

subdir('base')
subdir('bgfg')
subdir('detect')
subdir('gate')
subdir('json')
subdir('memory')
subdir('meta')
subdir('overlay')
subdir('record')
subdir('track')

elements_dep = declare_dependency(
  link_with: static_library('elements', element_sources,
    include_directories: 'cudavision', dependencies: element_deps, pic: true),
  include_directories: include_directories('.', 'cudavision'),
  dependencies: element_deps)

plugin = shared_module('gstcudavision', 'plugin.c',
  dependencies: elements_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()

install_headers('cudavision/cudavision.h', subdir: 'gstreamer-1.0/gst/cudavision')
import('pkgconfig').generate(
  name: 'gstreamer-cudavision-1.0',
  description: 'Accessors for the metadata of the cudavision elements',
  version: meson.project_version(),
  requires: 'gstreamer-1.0 ' + gst_version,
  subdirs: 'gstreamer-1.0',
  variables: {'pluginsdir': '${prefix}' / get_option('libdir') / 'gstreamer-1.0'})

cudavision_dep = declare_dependency(include_directories: config_include, dependencies: gst_dep)

subdir('tool')
