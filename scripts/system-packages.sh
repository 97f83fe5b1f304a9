#!/bin/sh
# Installs the system packages that are missing for "draw", "test" or "swiftshader", or prints the command that would.
set -eu
[ "$(uname)" = Linux ] || exit 0  # elsewhere OpenGL comes with the system

has_library() { { ldconfig -p || /sbin/ldconfig -p; } 2>/dev/null | grep -q "$1"; }
has_program() { command -v "$1" >/dev/null; }

apt="" dnf="" pacman=""
need() { apt="$apt $1" dnf="$dnf $2" pacman="$pacman $3"; }

if ! has_library libEGL.so.1 || ! has_library libGL.so.1 || ! has_library libEGL_; then
    need "libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri" "mesa-libEGL mesa-libGL mesa-dri-drivers" mesa
fi
has_library libfontconfig.so.1 || need "libfontconfig1 fonts-dejavu-core" fontconfig fontconfig
if [ "$1" = test ]; then
    has_program Xvfb || need "xvfb xauth" xorg-x11-server-Xvfb xorg-server-xvfb
    has_program xdotool || need xdotool xdotool xdotool
fi
if [ "$1" = swiftshader ]; then
    has_library libvulkan.so.1 || need libvulkan1 vulkan-loader vulkan-icd-loader
fi
if [ "$1" != draw ]; then
    has_program chromium || has_program chromium-browser || has_program google-chrome ||
        need chromium chromium chromium
fi
[ -n "$apt" ] || exit 0

if has_program dnf; then
    install="dnf install -y$dnf"
elif has_program pacman; then
    install="pacman -S --noconfirm$pacman"
else
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq$apt"
fi

if [ "$(id -u)" = 0 ]; then
    sh -c "$install" && exit 0
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install" && exit 0
fi
printf "Some system packages are missing. Install them with:\n\n    sudo sh -c '%s'\n\n" "$install" >&2
exit 1
