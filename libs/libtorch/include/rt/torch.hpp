/// Data-parallel training of a libtorch model in an actor group. docs/data-parallel.md is the guide.
#pragma once

#if __has_include(<torch/nn/module.h>)
#include <rt/torch/data_parallel.hpp>
#else
#error \
    "libtorch's headers are not on the include path. `rt build` adds them when a source file itself includes <rt/torch.hpp>; with CMake, link rt::libtorch."
#endif
