gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'), include_type: 'system')
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'), include_type: 'system')
if not gst_check_dep.found() or not gst_app_dep.found()
  subdir_done()
endif

test_deps = [elements_dep, gst_check_dep, gst_app_dep, dependency('gio-2.0', include_type: 'system')]
test_args = ['-DTEST_SOURCE_ROOT="@0@"'.format(meson.project_source_root())]
support = static_library('support',
  run_command('sh', '-c', 'ls support/*.c', check: true).stdout().split(),
  c_args: test_args, dependencies: test_deps)

foreach source : run_command('sh', '-c', 'ls algorithms/*.c elements/*.c 2>/dev/null || true', check: true).stdout().split()
  name = fs.parent(source) + '-' + fs.stem(source)
  test(name, executable(name, source, c_args: test_args, link_with: support, dependencies: test_deps),
    depends: plugin, env: {'GST_PLUGIN_PATH': plugin_dir}, timeout: 600)
endforeach

if fs.exists('bench/meson.build')
  subdir('bench')
endif
