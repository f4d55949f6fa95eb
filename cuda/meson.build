algorithm_sources = files(
  'background/adaptive/adaptive-cpu.c',
  'background/adaptive/adaptive-cuda.c',
  'background/adaptive/adaptive.c',
  'background/fgd/fgd-cpu.c',
  'background/fgd/fgd-cuda.c',
  'background/fgd/fgd.c',
  'background/knn/knn-cpu.c',
  'background/knn/knn-cuda.c',
  'background/knn/knn.c',
  'background/mog2/mog2-cpu.c',
  'background/mog2/mog2-cuda.c',
  'background/mog2/mog2.c',
  'background/output.c',
  'background/subtractor.c',
  'cascade/builder.c',
  'cascade/cascade.c',
  'cascade/detector.c',
  'cascade/group.c',
  'cascade/load.c',
  'cascade/new-xml.c',
  'cascade/nvbin.c',
  'cascade/old-xml.c',
  'cascade/program-cuda.c',
  'cascade/program.c',
  'cascade/pyramid.c',
  'cascade/scan-cpu.c',
  'cascade/scan-cuda.c',
  'cascade/stages-cpu.c',
  'cascade/tile-cpu.c',
  'cascade/xml.c',
  'device/backend-cpu.c',
  'device/backend.c',
  'events/motion.c',
  'events/scene.c',
  'events/survey.c',
  'frame/frame.c',
  'frame/rows.c',
  'frame/shrink.c',
  'mask/cleaner-cpu.c',
  'mask/cleaner-cuda.c',
  'mask/cleaner.c',
  'mask/labeller-cpu.c',
  'mask/zone-map.c',
  'mask/zones.c',
  'paint/painter-cpu.c',
  'paint/painter-cuda.c',
  'paint/painter.c',
  'track/box-grid.c',
  'track/tracker.c',
)

# Each becomes a module that is known by its base name.
kernel_sources = [
  'background/adaptive/adaptive.cu',
  'background/fgd/fgd-images.cu',
  'background/fgd/fgd-tables.cu',
  'background/knn/knn.cu',
  'background/mog2/mog2.cu',
  'background/output.cu',
  'cascade/scan.cu',
  'cascade/sums.cu',
  'events/survey.cu',
  'frame/shrink.cu',
  'mask/cleaner.cu',
  'paint/painter.cu',
]

algorithm_deps = [glib_dep, math_dep]

if have_cuda
  toolkit = fs.parent(fs.parent(
    run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  bin2c = find_program(toolkit / 'bin' / 'bin2c', 'bin2c')

  architectures = get_option('cuda-architectures')
  if architectures.length() == 0
    foreach code : run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
      if code.split('_')[1].to_int() >= 75
        architectures += code.split('_')[1]
      endif
    endforeach
  endif

  nvcc_args = ['-fatbin', '-std=c++17', '-fmad=false', '-lineinfo',
    '-Xfatbin=-compress-all', '-I', meson.current_source_dir()]
  if get_option('werror')
    nvcc_args += ['-Werror', 'all-warnings']
  endif
  oldest = architectures[0]
  foreach architecture : architectures
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
    if architecture.to_int() < oldest.to_int()
      oldest = architecture
    endif
  endforeach
  # The oldest PTX runs on every later GPU, also those that the list leaves out.
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(oldest)

  declarations = []
  entries = []
  foreach source : kernel_sources
    module = fs.stem(source)
    symbol = 'cuv_fatbin_' + module.underscorify()
    fatbin = custom_target(input: source, output: module + '.fatbin',
      depfile: module + '.d',
      command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
    algorithm_sources += custom_target(input: fatbin, output: module + '-fatbin.c',
      capture: true,
      command: [bin2c, '--const', '--type', 'longlong', '--name', symbol, '@INPUT@'])
    declarations += 'extern const unsigned long long @0@[];'.format(symbol)
    entries += '{ "@0@", @1@ },'.format(module, symbol)
  endforeach

  algorithm_sources += configure_file(input: 'device/modules.c.in', output: 'modules.c',
    configuration: {'DECLARATIONS': '\n'.join(declarations), 'ENTRIES': '\n  '.join(entries)})
  algorithm_sources += files('device/backend-cuda.c', 'device/driver.c')
  algorithm_deps += [gmodule_dep,
    declare_dependency(compile_args: ['-idirafter', toolkit / 'include'])]
endif

algorithms_dep = declare_dependency(
  link_with: static_library('algorithms', algorithm_sources,
    dependencies: algorithm_deps, pic: true),
  include_directories: [include_directories('.'), config_include],
  dependencies: algorithm_deps)
