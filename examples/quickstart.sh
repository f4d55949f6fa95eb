#!/bin/bash
# Installs what is missing, builds the plugin, and runs it on a video.
set -euo pipefail
# shellcheck source=.ci/common.sh
. "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.ci/common.sh"

folder=$(realpath -m "${CUDAVISION_BUILD:-$root/build-quickstart}")
clips=${CUDAVISION_CLIPS:-/usr/share/doc/opencv-doc/examples/data}

usage() {
  echo "Usage: $0 [VIDEO]"
  echo "Finds motion and faces in VIDEO, or in OpenCV's sample clips, and writes"
  echo "a silent video of the result. Ctrl-C ends it early and keeps the result."
}

fail() {
  echo "$1" >&2
  exit 1
}

annotate() {
  local name=${1##*/}
  # 55 characters of UTF-8 and the ending are still a valid file name.
  name=${name%.*}
  local result=$folder/results/${name:0:55}-annotated.mp4

  printf '\n%s\n' "$1"
  mkdir -p "$folder/results"
  rm -f "$result.part"
  GST_PLUGIN_PATH=$folder/gst /usr/bin/python3 -u "$root/examples/annotate.py" \
    -- "$1" "$result.part"
  mv "$result.part" "$result"
  echo "  Result:   $result"
}

case $#:${1-} in
  0:) ;;
  1:-h | 1:--help) usage && exit ;;
  1:*) [[ -f $1 && -r $1 ]] || fail "Cannot read the file '$1'." ;;
  *) fail "$(usage)" ;;
esac

install_build_packages opencv-data python3-gi gir1.2-gstreamer-1.0 \
  gstreamer1.0-{tools,libav,plugins-{base,good,bad,ugly}}
(($#)) || install_packages opencv-doc
build "$folder" -Dtests=disabled "$(local_architectures)"

(($#)) || set -- "$clips/vtest.avi" "$clips/Megamind.avi"
for video; do
  annotate "$video"
done
printf '\nFor the cudavision command, and for pipelines of your own (see README.md):\n'
printf '  export PATH=%q:"$%s"\n' "$folder/gst/tool" PATH
printf '  export GST_PLUGIN_PATH=%q\n' "$folder/gst"
