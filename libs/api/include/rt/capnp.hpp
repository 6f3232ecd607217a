/// Cap'n Proto messages as arguments and results. A job that includes this links `-lcapnp -lkj`.
#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <memory>
#include <rt/api/codec.hpp>

namespace rt {

/// Owns a message whose root is the struct `Root`.
template <class Root>
class Message {
 public:
  Message() { storage_->initRoot<Root>(); }
  Message(typename Root::Reader root) { storage_->setRoot(root); }
  Message(const Message& other) : Message(other.reader()) {}
  Message(Message&&) noexcept = default;
  Message& operator=(Message other) noexcept {
    storage_.swap(other.storage_);
    return *this;
  }

  typename Root::Builder builder() { return storage_->getRoot<Root>(); }
  typename Root::Reader reader() const { return storage_->getRoot<Root>().asReader(); }

 private:
  friend struct Codec<Message>;
  std::unique_ptr<capnp::MallocMessageBuilder> storage_ = std::make_unique<capnp::MallocMessageBuilder>();
};

template <class Root>
struct Codec<Message<Root>> {
  static void write(Writer& out, const Message<Root>& message) {
    const auto segments = message.storage_->getSegmentsForOutput();
    out.write(segments.size());
    for (const auto& segment : segments) {
      out.write(std::span(reinterpret_cast<const uint64_t*>(segment.begin()), segment.size()));
    }
  }

  static Message<Root> read(Reader& in) {
    std::vector<kj::ArrayPtr<const capnp::word>> segments(in.read<size_t>());
    for (auto& segment : segments) {
      const auto words = in.read<std::span<const uint64_t>>();
      segment = {reinterpret_cast<const capnp::word*>(words.data()), words.size()};
    }
    // The default limits guard against strangers, and this message comes from the same job.
    const capnp::ReaderOptions options{.traversalLimitInWords = uint64_t{1} << 60, .nestingLimit = 4096};
    capnp::SegmentArrayMessageReader reader({segments.data(), segments.size()}, options);
    return Message<Root>(reader.getRoot<Root>());
  }
};

}  // namespace rt
