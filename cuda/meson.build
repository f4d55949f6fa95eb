algorithm_sources = []
# Each becomes a module that is known by its base name.
kernel_sources = []
algorithm_deps = [glib_dep, math_dep]

subdir('background')
subdir('cascade')
subdir('device')
subdir('events')
subdir('file')
subdir('frame')
subdir('mask')
subdir('network')
subdir('paint')
subdir('track')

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
  fatbins = []
  foreach source : kernel_sources
    module = fs.stem(source)
    symbol = 'cuv_fatbin_' + module.underscorify()
    fatbin = custom_target(input: source, output: module + '.fatbin',
      depfile: module + '.d',
      command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
    algorithm_sources += custom_target(input: fatbin, output: module + '-fatbin.c',
      capture: true,
      command: [bin2c, '--const', '--type', 'longlong', '--name', symbol, '@INPUT@'])
    fatbins += fatbin
    declarations += 'extern const unsigned long long @0@[];'.format(symbol)
    entries += '{ "@0@", @1@ },'.format(module, symbol)
  endforeach
  alias_target('kernels', fatbins)

  algorithm_sources += configure_file(input: 'device/modules.c.in', output: 'modules.c',
    configuration: {'DECLARATIONS': '\n'.join(declarations), 'ENTRIES': '\n  '.join(entries)})
  algorithm_deps += [gmodule_dep,
    declare_dependency(compile_args: '-idirafter' + (toolkit / 'include'))]
endif

algorithms_dep = declare_dependency(
  link_with: static_library('algorithms', algorithm_sources,
    dependencies: algorithm_deps, pic: true),
  include_directories: [include_directories('.'), config_include],
  dependencies: algorithm_deps)
