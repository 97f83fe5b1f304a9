#!/bin/sh
# Runs a command on a second rasteriser: Mesa's zink turns OpenGL into Vulkan, for Chromium's SwiftShader.
set -eu
: "${SWIFTSHADER_ICD:=/usr/lib/chromium/vk_swiftshader_icd.json}"  # where Debian has it
[ -f "$SWIFTSHADER_ICD" ] || { echo "Set SWIFTSHADER_ICD to Chromium's vk_swiftshader_icd.json." >&2; exit 1; }
export VK_ICD_FILENAMES="$SWIFTSHADER_ICD" GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
# It lacks some of OpenGL 3.3, such as geometry shaders, so Mesa would offer only an older version.
export MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLSL_VERSION_OVERRIDE=330
export MESA_EXTENSION_OVERRIDE="+GL_EXT_transform_feedback +GL_ARB_instanced_arrays"
exec "$@"
