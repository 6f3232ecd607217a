#include "ipc/codec.hpp"

#include <doctest/doctest.h>

#include "ipc/messages.hpp"

using namespace rt;
using namespace rt::ipc;

TEST_CASE("a message reads back the same, and any shorter one is refused") {
  const std::vector<ObjectId> ids{{{NodeId{1}, 2}, 3}, {{NodeId{4}, 5}, 6}};
  Encoder encoder;
  const Bytes bytes = encoder.add(
      Submit{.id = ids[0],
             .function = 9,
             .options = CallOptions{.name = "fold", .bundle = {.custom = {{"disk", 5}}}, .retries = 2},
             .arguments = {as_bytes("payload"), ids}});
  Decoder decoder(bytes);
  REQUIRE(decoder.tag<Up>() == Up::submit);
  const auto read = decoder.read<Submit>();
  CHECK(read.id == ids[0]);
  CHECK(read.options->bundle.custom_amount("disk") == 5);
  CHECK(read.options->retries == 2);
  CHECK(std::string(as_text(read.arguments.data)) == "payload");
  CHECK(reinterpret_cast<uintptr_t>(read.arguments.data.data()) % 16 == 0);
  CHECK(read.arguments.dependencies[1] == ids[1]);

  for (size_t size = 1; size < bytes.size(); ++size) {
    Decoder cut(bytes.first(size));
    cut.tag<Up>();
    CHECK_THROWS_AS(cut.read<Submit>(), Failure);
  }
}
