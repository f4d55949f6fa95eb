#!/bin/bash
# Installs what is missing, builds, and runs the C tests and the Python tests.
# docs/testing.md lists the variables that it heeds.
set -euo pipefail
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/../.ci/common.sh"

# count WORD LOG...: the sum of the "N WORD" in the logs' closing lines.
count() {
  tail -qn 1 "${@:2}" | grep -oE "[0-9]+ $1" | awk '{ n += $1 } END { print n + 0 }' || true
}

CUDAVISION_BUILD=$(realpath -m "${CUDAVISION_BUILD:-$root/build}")
export CUDAVISION_BUILD
logs=("$CUDAVISION_BUILD"/{c,python}-tests.log)
cd "$root"

install_test_packages
build "$CUDAVISION_BUILD" -Dtests=enabled "$(local_architectures)"

broken=0
tests/run-built.sh "$CUDAVISION_BUILD" | tee "${logs[0]}" || ((++broken))
# Debian's own Python is the one that has gi and cv2.
timeout 3600 /usr/bin/python3 -m pytest -q -n auto --dist loadfile |
  tee "${logs[1]}" || ((++broken))

failed=$(count '(failed|error)' "${logs[@]}")
failed=$((failed > broken ? failed : broken))
echo "$(count passed "${logs[@]}") passed, $failed failed, $(count skipped "${logs[@]}") skipped"
((failed == 0))
