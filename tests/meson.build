gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'), include_type: 'system')
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'), include_type: 'system')
if not gst_check_dep.found() or not gst_app_dep.found()
  subdir_done()
endif

test_deps = [elements_dep, gst_check_dep, gst_app_dep, dependency('gio-2.0', include_type: 'system')]
test_args = ['-DTEST_SOURCE_ROOT="@0@"'.format(meson.project_source_root())]
support_sources = files(
  'support/cascade-samples.c',
  'support/clip.c',
  'support/detect.c',
  'support/fgd-reference.c',
  'support/findings.c',
  'support/harness.c',
  'support/lane.c',
  'support/masks.c',
  'support/model.c',
  'support/overlay.c',
  'support/picture.c',
  'support/pipeline.c',
  'support/room.c',
  'support/spots.c',
  'support/spy.c',
  'support/stage.c',
  'support/stream.c',
  'support/studio.c',
  'support/subject.c',
  'support/suite.c',
  'support/tracking.c',
  'support/trial.c',
)
if have_onnx
  support_sources += files(
    'support/network-reference.c',
    'support/network-samples.c',
    'support/onnx-graph.c',
  )
endif
support = static_library('support', support_sources,
  c_args: test_args, dependencies: test_deps)

programs = [
  'algorithms/adaptive-equality.c',
  'algorithms/adaptive.c',
  'algorithms/cascade-files-mutated.c',
  'algorithms/cascade-files.c',
  'algorithms/cascade-scan-equality.c',
  'algorithms/cascade-scan-grouping.c',
  'algorithms/cascade-scan-recordings.c',
  'algorithms/cascade-scan.c',
  'algorithms/cleaner.c',
  'algorithms/command-backlog.c',
  'algorithms/command.c',
  'algorithms/fgd-vtest.c',
  'algorithms/fgd.c',
  'algorithms/follower.c',
  'algorithms/frame.c',
  'algorithms/knn.c',
  'algorithms/launches.c',
  'algorithms/mog2.c',
  'algorithms/movers.c',
  'algorithms/paint.c',
  'algorithms/sharing.c',
  'algorithms/tracker.c',
  'algorithms/view.c',
  'algorithms/zones.c',
  'elements/analytics.c',
  'elements/changes.c',
  'elements/command-decoding.c',
  'elements/cudabgfg-options.c',
  'elements/cudabgfg.c',
  'elements/cudahaardetect-search.c',
  'elements/cudahaardetect-threads.c',
  'elements/cudahaardetect.c',
  'elements/cudavisiongate.c',
  'elements/cudavisionjson.c',
  'elements/cudavisionoverlay-drawing.c',
  'elements/cudavisionoverlay-geometry.c',
  'elements/cudavisionoverlay-redaction.c',
  'elements/cudavisionoverlay.c',
  'elements/cudavisionrecord-files.c',
  'elements/cudavisionrecord.c',
  'elements/event-times.c',
  'elements/cudavisiontrack.c',
  'elements/faults.c',
  'elements/floods.c',
  'elements/formats.c',
  'elements/layouts.c',
  'elements/lifecycle.c',
  'elements/logging.c',
  'elements/motion-events.c',
  'elements/neighbours.c',
  'elements/object-events.c',
  'elements/objects.c',
  'elements/old-driver.c',
  'elements/orientation.c',
  'elements/producer.c',
  'elements/residency.c',
  'elements/threads.c',
  'elements/track-counts.c',
  'elements/without-gpu.c',
]
if have_onnx
  programs += [
    'algorithms/network-files.c',
    'algorithms/network.c',
    'elements/cudafacedetect.c',
  ]
endif
foreach source : programs
  name = fs.parent(source) + '-' + fs.stem(source)
  deps = test_deps + (name.contains('command') ? [command_dep] : [])
  # Their time goes into the libraries, so optimising them would only slow the build.
  program = executable(name, source, c_args: test_args, link_with: support, dependencies: deps,
    override_options: ['optimization=1'])
  test(name, program,
    depends: plugin, env: {'GST_PLUGIN_PATH': plugin_dir}, timeout: 600)
endforeach

subdir('bench')
subdir('emulator')
