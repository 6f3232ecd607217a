#include "payload.hpp"

#include "ipc/codec.hpp"
#include "timeline.hpp"

namespace rt::sim {
namespace {

struct Trailer {
  uint64_t payload_bytes = 0;
  uint64_t checksum = 0;
};

uint64_t checksum_of(std::string_view body, uint64_t payload_bytes) {
  return blend(std::hash<std::string_view>()(body), payload_bytes);
}

}  // namespace

std::string encode(const Payload& payload, size_t padding) {
  std::string bytes = ipc::to_bytes(payload);
  Trailer trailer{bytes.size()};
  Random noise(payload.nonce);
  for (size_t added = 0; added < padding; added += sizeof(uint64_t)) {
    const uint64_t word = noise.next();
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  trailer.checksum = checksum_of(bytes, trailer.payload_bytes);
  return bytes.append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
}

Payload decode(Bytes bytes, ObjectId id) {
  Trailer trailer;
  require(bytes.size() > sizeof trailer, "intact", "object {} has only {} bytes", id, bytes.size());
  const std::string_view body = as_text(bytes.first(bytes.size() - sizeof trailer));
  std::memcpy(&trailer, bytes.data() + body.size(), sizeof trailer);
  require(trailer.checksum == checksum_of(body, trailer.payload_bytes), "intact",
          "the bytes of object {} are damaged", id);
  return ipc::from_bytes<Payload>(body.substr(0, trailer.payload_bytes));
}

}  // namespace rt::sim
