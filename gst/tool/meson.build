cascade_tool = executable(
  'cudavision-cascade',
  'cudavision-cascade.c',
  dependencies: algorithms_dep,
  install: true,
)

command_sources = files(
  'common/analysis.c',
  'common/console.c',
  'common/decoder.c',
  'common/demuxing.c',
  'common/file-info.c',
  'common/files.c',
  'common/older-decoder.c',
  'common/properties.c',
  'common/reader.c',
  'common/report.c',
  'common/runtime.c',
  'common/signals.c',
  'common/thumbnail.c',
  'get-model.c',
  'redact/encoding.c',
  'redact/format.c',
  'redact/hide.c',
  'redact/plan.c',
  'redact/redact.c',
  'redact/search.c',
  'redact/tracks.c',
  'scan/clips.c',
  'scan/event.c',
  'scan/output.c',
  'scan/pass.c',
  'scan/scan.c',
  'scan/scanner.c',
  'watch/address.c',
  'watch/archive.c',
  'watch/backlog.c',
  'watch/config.c',
  'watch/entries.c',
  'watch/feed.c',
  'watch/outlet.c',
  'watch/source.c',
  'watch/watch.c',
  'watch/watcher.c',
)
command_deps = [elements_dep, gst_dep, gst_video_dep, json_dep, curl_dep,
  dependency('gio-2.0', include_type: 'system')]

plugins_from_bindir = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir') / 'gstreamer-1.0', check: true).stdout().strip()

# The subcommands, which a C test calls too.
command_dep = declare_dependency(
  link_with: static_library('command', command_sources,
    c_args: '-DPLUGINS_FROM_BINDIR="@0@"'.format(plugins_from_bindir),
    include_directories: include_directories('..', '../cudavision'),
    dependencies: command_deps),
  include_directories: include_directories('.'),
  dependencies: command_deps)

command = executable('cudavision', 'cudavision.c', dependencies: command_dep, install: true)
install_man('../../docs/cudavision.1')
