# shellcheck shell=bash
# Installing and building, for the project's scripts to source.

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
  # Container images leave out /usr/share/doc, where the sample clips are.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    -o 'Dpkg::Options::=--path-include=/usr/share/doc/opencv-doc/*' "${missing[@]}" >/dev/null
}

# install_build_packages [PACKAGE...]
# What the build needs, apart from the optional CUDA toolkit, and the others.
install_build_packages() {
  install_packages gcc g++ meson ninja-build pkg-config libgl-dev \
    libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev \
    libgstreamer-plugins-bad1.0-dev libjson-glib-dev "$@"
}

# What the build and the tests need.
install_test_packages() {
  install_build_packages ffmpeg opencv-data opencv-doc locales xz-utils \
    gstreamer1.0-{tools,libav,plugins-base,plugins-good,plugins-bad,plugins-ugly} \
    gir1.2-gst-plugins-base-1.0 python3-{gi,numpy,opencv,pytest,pytest-xdist}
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
