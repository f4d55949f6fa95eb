#!/bin/bash
# Installs the project in two ways from a clone of the last commit, deletes the
# clone, and uses what was installed. It installs and removes a Debian package,
# which is why tests/run.sh does not call it.
#
#   tests/install.sh [MESON_OPTION...]
set -euo pipefail
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/../.ci/common.sh"

package=gstreamer1.0-cudavision
clips=${CUDAVISION_CLIPS:-/usr/share/doc/opencv-doc/examples/data}

fail() {
  echo "FAIL  $*" >&2
  exit 1
}

check_plugin() {
  local plugin=$1 symbols

  [ "$(gst-inspect-1.0 cudavision | sed -n 's/^ *Filename *//p')" -ef "$plugin" ] ||
    fail "GStreamer does not load $plugin"
  symbols=$(nm -D --defined-only --format=just-symbols "$plugin" | xargs)
  [ "$symbols" = "gst_plugin_cudavision_get_desc gst_plugin_cudavision_register" ] ||
    fail "the plugin exports $symbols"
  if readelf -d "$plugin" | grep -E 'libcuda|libnvrtc|libopencv|R(UN)?PATH'; then
    fail "the plugin needs more than GStreamer and the driver"
  fi
}

check_main_job() {
  gst-launch-1.0 -m filesrc location=clip.mp4 ! qtdemux ! h264parse ! decodebin \
    ! cudabgfg ! cudahaardetect ! fakesink >messages.txt
  grep -q 'facedetect.*width\\*=' messages.txt || fail "the main job found no face"
}

check_example() {
  # shellcheck disable=SC2046
  cc read-metadata.c -o read-metadata $(pkg-config --cflags --libs gstreamer-cudavision-1.0)
  ./read-metadata clip.mp4 | grep face >/dev/null || fail "the C example found no face"
}

# check_command PREFIX
check_command() {
  env -u GST_PLUGIN_PATH "$1"/bin/cudavision redact clip.mp4 redacted.mp4 --cascade frontalface_default |
    grep 'Hid faces' >/dev/null || fail "the command hid no face"
}

# check_installation PREFIX
check_installation() {
  export GST_REGISTRY=$work/registry.bin
  rm -f "$GST_REGISTRY"
  [ "$(pkg-config --variable=prefix gstreamer-cudavision-1.0)" = "$1" ] ||
    fail "pkg-config does not find $1"
  check_plugin "$(pkg-config --variable=pluginsdir gstreamer-cudavision-1.0)/libgstcudavision.so"
  check_main_job
  check_example
  check_command "$1"
  "$1"/bin/cudavision-cascade --help >/dev/null || fail "the tool does not run"
  echo "ok    installed in $1"
}

if is_installed $package; then
  fail "this test would replace your $package; remove it first"
fi
install_test_packages
install_packages git
work=$(mktemp -d)
trap 'rm -rf "$work"; ! is_installed $package || as_root dpkg --purge $package >/dev/null' EXIT
cd "$work"
unset GST_PLUGIN_PATH PKG_CONFIG_PATH

git -c advice.detachedHead=false clone -q "file://$root" clone
# As deep as CI's other builds, so that ccache has their objects.
meson setup "$@" --prefix "$work/prefix" --libdir lib -Dtests=disabled clone/build/own clone
meson install -C clone/build/own
clone/debian/build.sh "$@"
cp clone/examples/read-metadata.c .
rm -rf clone

ffmpeg -nostdin -v error -i "$clips/Megamind.avi" -an -frames:v 20 -c:v libx264 clip.mp4

GST_PLUGIN_PATH=$work/prefix/lib/gstreamer-1.0 PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig \
  check_installation "$work/prefix"
[ -f prefix/share/man/man1/cudavision.1 ] || fail "the manual page is not installed"
rm -rf prefix

as_root dpkg --install ./${package}_*.deb
check_installation /usr
[ "$(dpkg-query -W -f '${Version}' $package)" = "$(pkg-config --modversion gstreamer-cudavision-1.0)" ] ||
  fail "debian/changelog and meson.build give different versions"
