/// The libraries that are loaded when first needed.
#pragma once

#include <rt/federated/model.hpp>

#include "hdf5.hpp"

namespace rt::federated {

std::unique_ptr<Model> make_built_in(const ModelSpec& spec, const Task& task);
void read_hdf5_users(const std::string& path, const VisitUser& visit);

/// The content of a file that may be compressed with gzip. It stops after `most` bytes.
std::vector<uint8_t> read_gzip(const std::string& path, size_t most);

}  // namespace rt::federated
