element_sources += files('gstcudavisiongate.c')
