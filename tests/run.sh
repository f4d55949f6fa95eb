#!/bin/bash
# Installs what is missing, builds, and runs the C tests and the Python tests.
# docs/testing.md lists the variables that it heeds.
set -euo pipefail
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/../.ci/common.sh"

CUDAVISION_BUILD=$(realpath -m "${CUDAVISION_BUILD:-$root/build}")
export CUDAVISION_BUILD
logs=("$CUDAVISION_BUILD"/{c,python}-tests.log)
cd "$root"

install_test_packages
build "$CUDAVISION_BUILD" -Dtests=enabled "$(local_architectures)"

# Debian's OpenCV is too old to run the face models, which are among the outside data.
if [ -d "${CUDAVISION_SHARED:-../shared}/data/models" ] && [ -z "${CUDAVISION_NEW_OPENCV-}" ]; then
  install_packages python3-venv
  venv=$CUDAVISION_BUILD/new-opencv
  [ -x "$venv/bin/pip" ] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install -q opencv-python-headless==4.12.0.88
fi

broken=0
tests/run-built.sh "$CUDAVISION_BUILD" | tee "${logs[0]}" || ((++broken))
# Debian's own Python is the one that has gi and cv2. The extra worker fills the
# time in which tests wait for cameras. More than eight would only wait for a
# GPU's decoders to start.
workers=$(($(nproc) < 8 ? $(nproc) + 1 : 8))
timeout 3600 /usr/bin/python3 -m pytest -q -n "$workers" --dist loadfile |
  tee "${logs[1]}" || ((++broken))

print_totals "$broken" "${logs[@]}"
