/// The two plugins lie beside this library. Each is loaded when it is first asked for, and stays.
#pragma once

#include "communicator.hpp"

namespace rt::collective::device {

/// Both throw a Failure that says what is missing.
const CudaPlugin& cuda_plugin();
const NcclPlugin& nccl_plugin();

}  // namespace rt::collective::device
