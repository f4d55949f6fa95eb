#!/bin/bash
# Usage: tests/fuzz/run.sh [SECONDS [cascade|network]...]
# Fuzzes the cascade readers and the ONNX reader under ASan and UBSan, for ten
# minutes each by default. Needs clang and libFuzzer (Debian: clang,
# libclang-rt-dev). The corpus and any failing input stay in build-fuzz.
set -euo pipefail

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(cascade network)
cd "$(dirname "$0")/../.."
mkdir -p build-fuzz/{cascade-corpus,network-corpus,network/read}

protoc-c -Icuda/network/read --c_out=build-fuzz/network/read onnx.proto
touch build-fuzz/config.h
read -ra libraries <<<"$(pkg-config --cflags --libs glib-2.0 libprotobuf-c)"
common=(-g -O1 -D_GNU_SOURCE -Icuda -Itests -Ibuild-fuzz cuda/file/*.c "${libraries[@]}" -lm)
cascade=(cuda/cascade/{model,read}/*.c)
messages=build-fuzz/network/read/onnx.pb-c.c
network=(cuda/network/{.,read}/*.c "$messages" cuda/device/{backend,backend-cpu,share}.c cuda/frame/*.c)

clang tests/fuzz/seeds.c tests/support/{cascade-samples,network-samples,onnx-graph}.c \
  "${cascade[@]}" "$messages" "${common[@]}" -o build-fuzz/seeds
(cd build-fuzz && ./seeds)

for target in "${targets[@]}"; do
  case $target in
  cascade) sources=("${cascade[@]}") longest=8192 ;;
  network) sources=("${network[@]}") longest=65536 ;;
  *) echo "No fuzzer is called $target" >&2 && exit 2 ;;
  esac
  clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    "tests/fuzz/$target.c" "${sources[@]}" "${common[@]}" -o "build-fuzz/fuzz-$target"
  G_DEBUG=fatal-warnings G_SLICE=always-malloc "build-fuzz/fuzz-$target" \
    -max_total_time="$seconds" -max_len="$longest" -timeout=10 \
    -artifact_prefix=build-fuzz/ "build-fuzz/$target-corpus"
done
