#include "residence.hpp"

#include <fmt/core.h>

#include "base/failure.hpp"

namespace rt::collective::device {

Residence::Residence(const Call& call) {
  const auto add = [&](const rt_piece& piece) {
    const int place = locate(piece.data, piece.count * size_of(call.type));
    is_on_device.push_back(place != on_host);
    if (place == on_host) {
      has_host_part |= piece.count > 0;
    } else if (ordinal == on_host || ordinal == place) {
      ordinal = place;
    } else {
      throw Failure(fmt::format(
          "the buffers of one call are on GPUs {} and {}\n  keep them on one, or give each GPU a member",
          ordinal, place));
    }
  };
  add(call.input);
  for (const rt_piece& piece : call.outputs) add(piece);
}

}  // namespace rt::collective::device
