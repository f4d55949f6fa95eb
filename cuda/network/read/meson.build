algorithm_deps += protobuf_dep
algorithm_sources += files('fuser.c', 'graph.c', 'load.c', 'onnx.c')
# Made while configuring, so that clang-tidy finds the header without a build.
algorithm_sources += configure_file(input: 'onnx.proto', output: 'onnx.pb-c.c',
  command: [protoc, '--proto_path', meson.current_source_dir(),
    '--c_out', meson.current_build_dir(), '@PLAINNAME@'])
