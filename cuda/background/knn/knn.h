/* The KNN method of Zivkovic and van der Heijden, with OpenCV's results. */
#pragma once

#include "background/method.h"

extern const CuvBackgroundMethod cuv_knn_method;
