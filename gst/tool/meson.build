cascade_tool = executable(
  'cudavision-cascade',
  'cudavision-cascade.c',
  dependencies: algorithms_dep,
  install: true,
)
