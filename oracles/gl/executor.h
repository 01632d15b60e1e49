// OpenGL and OpenGL ES as they run inside a worker.
#pragma once

#include "oracles/worker/protocol.h"

namespace spvhunt {

// Each device's OpenGL context, and then its ES one.
GlDevices list_gl_devices(const ListGlDevices& job);

// The context stays; a worker serves one.
Reply run_on_gl(const ExecuteGlsl& job);

}  // namespace spvhunt
