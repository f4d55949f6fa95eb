#!/bin/bash
# Builds the Debian package into the current folder, with the CUDA back end if
# the toolkit is installed.
#
#   debian/build.sh [MESON_OPTION...]
set -euo pipefail
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/../.ci/common.sh"

install_build_packages build-essential debhelper

# dpkg-buildpackage writes into and beside the sources, so it gets a copy.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source"
tar -C "$root" --anchored --exclude './build*' --exclude ./.git -c . | tar -C "$work/source" -x

env -C "$work/source" MESON_OPTIONS="$*" DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" \
  dpkg-buildpackage --build=binary --no-sign

package=$(basename "$work"/*.deb)
mv "$work/$package" .
echo "Install it with: sudo apt install ./$package"
