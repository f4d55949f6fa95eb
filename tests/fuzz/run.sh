#!/bin/bash
# Usage: tests/fuzz/run.sh [SECONDS]
# Fuzzes the cascade readers under ASan and UBSan, for ten minutes by default.
# Needs clang and libFuzzer (Debian: clang, libclang-rt-dev). The corpus and any
# failing input stay in build-fuzz.
set -euo pipefail

seconds=${1:-600}
cd "$(dirname "$0")/../.."
mkdir -p build-fuzz/corpus

read -ra glib <<<"$(pkg-config --cflags --libs glib-2.0)"
readers=(cuda/cascade/{model,read}/*.c cuda/file/*.c)
common=(-g -O1 -Icuda -Itests "${readers[@]}" "${glib[@]}" -lm)
clang tests/fuzz/seeds.c tests/support/cascade-samples.c "${common[@]}" -o build-fuzz/seeds
clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  tests/fuzz/cascade.c "${common[@]}" -o build-fuzz/cascade

cd build-fuzz
(cd corpus && ../seeds)
G_DEBUG=fatal-warnings G_SLICE=always-malloc \
  exec ./cascade -max_total_time="$seconds" -max_len=8192 -timeout=10 corpus
