#!/bin/bash
# UNTESTED with cameras. Analyses the H.264 cameras whose RTSP addresses are in
# the file LIST, one to a line, and appends what camera N shows to N.ndjson.
# One pipeline holds them all, so that they share a CUDA context.
set -euo pipefail

list=${1:?usage: watch-cameras.sh LIST}
mapfile -t cameras < <(grep . "$list")

pipeline=()
for n in "${!cameras[@]}"; do
  pipeline+=(rtspsrc "location=${cameras[n]}" protocols=tcp
    ! rtph264depay ! h264parse ! nvh264dec
    ! cudabgfg backend=cuda ! cudahaardetect backend=cuda search=motion updates=none
    ! cudavisionjson skip-empty=true
    ! filesink "location=$n.ndjson" append=true buffer-mode=unbuffered async=false)
done
exec gst-launch-1.0 "${pipeline[@]}"
