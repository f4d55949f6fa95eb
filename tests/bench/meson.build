executable('measure', 'crowd.c', 'element.c', 'feed.c', 'main.c', 'soak.c', 'streams.c',
  'usage.c', dependencies: elements_dep)
