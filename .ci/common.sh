# shellcheck shell=bash
# Installing and building, for the project's scripts to source.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages PACKAGE...
# Installs the Debian packages that are missing. On other systems it lists them
# and carries on, since their counterparts may be there.
install_packages() {
  local package missing=() sudo=()

  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's counterparts of these Debian packages: $*"
    return
  fi
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing the missing packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# install_build_packages [PACKAGE...]
# What the build needs, apart from the optional CUDA toolkit, and the others.
install_build_packages() {
  install_packages gcc g++ meson ninja-build pkg-config libgl-dev \
    libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev \
    libgstreamer-plugins-bad1.0-dev libjson-glib-dev libxml2-dev "$@"
}

# build FOLDER [MESON_OPTION...]
# Builds the project in FOLDER, which Meson configures first if it is new.
build() {
  [ -f "$1/build.ninja" ] || meson setup "${@:2}" "$1" "$root"
  ninja -C "$1"
}
