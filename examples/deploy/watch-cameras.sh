#!/bin/bash
# Watches the cameras whose addresses are in the file LIST, one to a line, and
# appends the events of camera N, counted from 0, to N.ndjson.
set -euo pipefail

list=${1:?usage: watch-cameras.sh LIST}
config=$(mktemp)
# It holds passwords, so it lives only as an open file.
exec 3>"$config"
rm "$config"
awk '/[^[:space:]]/ { print "[camera " n++ "]\nuri=" $0 }' <"$list" >&3

exec cudavision watch /dev/fd/3 > >(
  trap '' INT TERM
  while read -r line; do
    [[ $line =~ \"source\":\"([0-9]+)\" ]] && echo "$line" >>"${BASH_REMATCH[1]}.ndjson"
  done
)
