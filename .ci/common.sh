# shellcheck shell=bash
# Installing, building and counting tests, for the project's scripts to source.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_packages PACKAGE...
# Installs the Debian packages that are missing. On other systems it lists them
# and carries on, since their counterparts may be there.
install_packages() {
  local package missing=()

  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's counterparts of these Debian packages: $*"
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing the missing packages: ${missing[*]}"
  as_root apt-get -qq update
  # A fresh container learns only now what apt offers.
  require_gstreamer
  # Container images leave out /usr/share/doc, where the sample clips are.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    -o 'Dpkg::Options::=--path-include=/usr/share/doc/opencv-doc/*' "${missing[@]}" >/dev/null
}

# The version that a build would use: the one that pkg-config finds, or else
# the one that apt offers. Prints nothing if neither knows.
gstreamer_version() {
  pkg-config --modversion gstreamer-1.0 2>/dev/null ||
    LC_ALL=C apt-cache policy libgstreamer1.0-dev libgstreamer1.0-0 2>/dev/null |
    sed -En 's/^ *Candidate: ([0-9]+:)?([0-9]+(\.[0-9]+)+).*/\2/p' | sed -n 1p || true
}

# Ends the script if that version is too old.
require_gstreamer() {
  local needed=1.22 version

  version=$(gstreamer_version)
  printf '%s\n' "$needed" "${version:-$needed}" | sort -CV && return
  cat >&2 <<TEXT
This system has GStreamer $version, and the plugin needs $needed or later.
Use Debian 12, Ubuntu 24.04 or a later system, perhaps in a container. Or build
against conda-forge's GStreamer: see "Other versions of GStreamer" in
$root/docs/installing.md.
TEXT
  exit 1
}

# install_build_packages [PACKAGE...]
# What the build needs, apart from the optional CUDA toolkit, and the others.
install_build_packages() {
  require_gstreamer
  install_packages gcc g++ meson ninja-build pkg-config libgl-dev \
    libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev \
    libgstreamer-plugins-bad1.0-dev libjson-glib-dev libpango1.0-dev \
    libcurl4-openssl-dev libprotobuf-c-dev protobuf-c-compiler "$@"
}

# What the build and the tests need.
install_test_packages() {
  install_build_packages ffmpeg opencv-data opencv-doc locales xz-utils \
    gstreamer1.0-{tools,libav,plugins-base,plugins-good,plugins-bad,plugins-ugly,opencv} \
    gir1.2-gst-rtsp-server-1.0 mosquitto mosquitto-clients \
    gir1.2-gst-plugins-base-1.0 python3-{gi,numpy,opencv,pytest,pytest-xdist,scipy}
}

# configure FOLDER [MESON_OPTION...]
# A folder that is configured already keeps its options.
configure() {
  [ -f "$1/build.ninja" ] || meson setup "${@:2}" "$1" "$root"
}

# build FOLDER [MESON_OPTION...]
build() {
  configure "$@"
  ninja -C "$1"
}

# The Meson option that compiles for this machine's GPUs alone, as compiling for
# all takes minutes. A GPU that nvcc does not know runs the PTX for 75.
local_architectures() {
  local known present

  known=$(PATH=$PATH:/usr/local/cuda/bin nvcc --list-gpu-code 2>/dev/null) || true
  present=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -u |
    while read -r code; do
      grep -qxF "sm_$code" <<<"$known" && ((code >= 75)) && echo "$code" || echo 75
    done | sort -nu | paste -sd,) || true
  echo "-Dcuda-architectures=${present:-75}"
}

# count WORD LOG...: the sum of the "N WORD" in the logs' closing lines.
count() {
  tail -qn 1 "${@:2}" | grep -oE "[0-9]+ $1" | awk '{ n += $1 } END { print n + 0 }' || true
}

# print_totals BROKEN LOG...
# Adds the logs' closing lines up. BROKEN is how many of their runs ended badly,
# each of which counts as a failure even if no test failed.
print_totals() {
  local failed

  failed=$(count '(failed|error)' "${@:2}")
  failed=$((failed > $1 ? failed : $1))
  echo "$(count passed "${@:2}") passed, $failed failed, $(count skipped "${@:2}") skipped"
  ((failed == 0))
}
