// Why rings have a codec of their own: one task's message, built and read with it and with Cap'n Proto.
#include <capnp/message.h>
#include <capnp/serialize.h>

#include <array>
#include <cstdio>

#include "ipc/codec.hpp"
#include "ipc/messages.hpp"
#include "ring_message.capnp.h"

namespace {

constexpr std::string_view arguments = "12345";

template <class Body>
double nanoseconds_each(Body body) {
  constexpr uint64_t rounds = 5'000'000;
  volatile uint64_t sink = 0;
  const rt::Instant start = rt::Clock::now();
  for (uint64_t serial = 0; serial < rounds; ++serial) sink = sink + body(serial);
  return rt::seconds(rt::Clock::now() - start) * 1e9 / rounds;
}

uint64_t through_own_codec(uint64_t serial) {
  static rt::ipc::Encoder encoder;
  const std::array dependencies{rt::ObjectId{{}, serial}};
  encoder.clear();
  rt::ipc::Decoder in(encoder.add(rt::ipc::Submit{
      .id = {{}, serial}, .function = 7, .arguments = {rt::as_bytes(arguments), dependencies}}));
  in.tag<rt::ipc::Up>();
  const auto read = in.read<rt::ipc::Submit>();
  return read.id.serial + read.function + read.arguments.data.size() + read.arguments.dependencies[0].serial;
}

uint64_t through_capnp(uint64_t serial) {
  static std::array<capnp::word, 64> scratch{};
  capnp::MallocMessageBuilder message({scratch.data(), scratch.size()});
  auto built = message.initRoot<SubmitMessage>();
  built.initId().setSerial(serial);
  built.setFunction(7);
  built.setArguments({reinterpret_cast<const kj::byte*>(arguments.data()), arguments.size()});
  built.initDependencies(1)[0].setSerial(serial);
  capnp::SegmentArrayMessageReader in(message.getSegmentsForOutput());
  const auto read = in.getRoot<SubmitMessage>();
  return read.getId().getSerial() + read.getFunction() + read.getArguments().size() +
         read.getDependencies()[0].getSerial();
}

}  // namespace

int main() {
  const double own = nanoseconds_each(through_own_codec);
  const double capnp = nanoseconds_each(through_capnp);
  std::printf("ring codec %.0f ns, Cap'n Proto %.0f ns, ratio %.1f\n", own, capnp, capnp / own);
}
