#!/bin/bash
# Runs the C tests of a finished build side by side. It needs only GStreamer's
# runtime, so it also serves a GPU host without build tools or PyGObject.
set -uo pipefail

usage() {
  cat <<TEXT
usage: $0 [-e] [-j JOBS] [-t SECONDS] [-s TOOL] BUILD [PROGRAM...]

  BUILD    holds gst/libgstcudavision.so and the programs in tests/
  PROGRAM  a name or pattern, such as 'elements-*'; the default is all
  -e       use the build's emulated GPU, which \`ninja emulator\` makes
  -j       programs at a time; the default is one for each core
  -t       how long a program may take; the default is 900
  -s       run under this tool of compute-sanitizer, such as memcheck
TEXT
  exit 2
}

# Leaves the output in PROGRAM.log and the exit status and seconds in PROGRAM.status.
run_program() {
  local start=$SECONDS

  timeout -k 5 "$limit" "${sanitizer[@]}" "$build/tests/$1" >"$logs/$1.log" 2>&1
  echo $? $((SECONDS - start)) >"$logs/$1.status"
}

# Adds a program's tests to the totals. A bad exit status counts as a failure
# even if no test failed, as after a crash, a time-out or a sanitizer's report.
report_program() {
  local log=$logs/$1.log status seconds checks failures errors bad skips
  local summary='s/^[0-9]+%: Checks: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+)$/\1 \2 \3/p'

  read -r status seconds <"$logs/$1.status"
  read -r checks failures errors < <(sed -En "$summary" "$log" | tail -n 1)
  bad=$((failures + errors))
  skips=$(grep -c '^SKIP: ' "$log")
  passed=$((passed + checks - bad))
  skipped=$((skipped + skips))

  if ((status == 0 && bad == 0)) && [ -n "$checks" ]; then
    echo "ok    $1: $checks passed, $skips skipped, $seconds s"
  else
    failed=$((failed + (bad > 0 ? bad : 1)))
    echo "FAIL  $1: exit status $status$( ((status == 124)) && echo ', out of time')"
    grep -v '^SKIP: ' "$log" | awk 'NR <= 150 || /:[FE]:/ { print "      " $0 }'
  fi
}

jobs=$(nproc) limit=900 sanitizer=() emulated=0
while getopts ej:t:s: option; do
  case $option in
    e) emulated=1 ;;
    j) jobs=$OPTARG ;;
    t) limit=$OPTARG ;;
    # Some tests make driver calls fail on purpose, and some make none.
    s) sanitizer=(compute-sanitizer --tool "$OPTARG" --error-exitcode 1
      --report-api-errors no --require-cuda-init no) ;;
    *) usage ;;
  esac
done
shift $((OPTIND - 1))
(($#)) || usage
build=$(realpath "$1")
shift
(($#)) || set -- 'algorithms-*' 'elements-*'

programs=()
for pattern; do
  found=$(find "$build/tests" -maxdepth 1 -type f -executable -name "$pattern" -printf '%f\n' | sort)
  [ -n "$found" ] || { echo "$build/tests has no program $pattern" >&2 && exit 2; }
  mapfile -t -O ${#programs[@]} programs <<<"$found"
done

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

if ((emulated)); then
  export LD_LIBRARY_PATH=$build/tests/emulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export CUDAVISION_REQUIRE_GPU=1 CUDAVISION_EMULATED=1
  # No sanitized build has CUDA, so freed memory is at least spoilt here.
  export MALLOC_PERTURB_=165
  export GST_REGISTRY=${GST_REGISTRY:-$build/registry-emulated.bin}
fi

# The other plugins are scanned once. Each program scans ours itself, because
# GStreamer's scanner cannot load a plugin that was built with a sanitizer.
export GST_REGISTRY=${GST_REGISTRY:-$build/registry.bin}
GST_PLUGIN_PATH='' gst-inspect-1.0 coreelements >/dev/null 2>&1
export GST_PLUGIN_PATH=$build/gst GST_REGISTRY_FORK=no GST_DEBUG_NO_COLOR=1

for program in "${programs[@]}"; do
  (($(jobs -rp | wc -l) < jobs)) || wait -n
  run_program "$program" &
done
wait

passed=0 failed=0 skipped=0
for program in "${programs[@]}"; do
  report_program "$program"
done
sed -n 's/^SKIP: [^:]*: /skipped: /p' "$logs"/*.log | sort | uniq -c
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
