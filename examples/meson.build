foreach name : ['many-cameras', 'read-metadata', 'record-motion']
  executable(name, name + '.c', dependencies: cudavision_dep)
endforeach
