# A stand-in for the NVIDIA driver. `ninja emulator` builds it; see docs/testing.md.
cxx = find_program('g++', required: false)
if not have_cuda or not cxx.found()
  subdir_done()
endif

# A misaligned access is a fault on a GPU, so it is one here.
compile_kernels = generator(cxx, output: '@BASENAME@.o', depfile: '@BASENAME@.d',
  arguments: ['-x', 'c++', '-std=c++17', '-O2', '-g1', '-march=native', '-fPIC',
    '-fvisibility=hidden', '-ffp-contract=off', '-fno-strict-aliasing', '-fno-math-errno',
    '-fno-exceptions', '-fno-extern-tls-init', '-fno-semantic-interposition',
    '-fsanitize=alignment', '-fsanitize-undefined-trap-on-error',
    '-I', meson.project_source_root() / 'cuda', '-I', meson.project_source_root() / 'tests',
    '-include', 'emulator/shim.h', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])

alias_target('emulator',
  shared_library('cuda', 'block.c', 'copies.c', 'device.c', 'launches.c', 'memory.c',
    'streams.c', 'unsupported.c', compile_kernels.process(kernel_sources),
    include_directories: '..', dependencies: algorithm_deps, link_args: '-Wl,-Bsymbolic',
    soversion: 1, build_by_default: false),
  # Hides the real compiler: nvcodec would register converters that cannot run here.
  shared_library('nvrtc', 'unsupported.c', include_directories: '..', build_by_default: false),
  shared_library('nvcuvid', 'decoder.c', include_directories: '..',
    soversion: 1, build_by_default: false))
