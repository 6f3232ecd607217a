#include "wire/errors.hpp"

namespace rt::wire {

kj::Exception refusal(std::string_view message) {
  return {kj::Exception::Type::FAILED, "", 0, kj::heapString(message.data(), message.size())};
}

std::string message_of(const kj::Exception& exception) {
  std::string_view text(exception.getDescription().cStr(), exception.getDescription().size());
  const auto strip = [&](std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) text.remove_prefix(prefix.size());
    return found;
  };
  while (strip("remote exception: ") || strip("std::exception: ")) {
  }
  return std::string(text);
}

bool is_link_lost(const kj::Exception& exception) {
  // A peer that is killed sends no TLS goodbye, which OpenSSL 3 reports as a protocol error.
  return exception.getType() == kj::Exception::Type::DISCONNECTED ||
         message_of(exception).find("unexpected eof while reading") != std::string::npos;
}

void throw_failure(const kj::Exception& exception) {
  if (is_link_lost(exception)) throw LinkLost("the link to the cluster was lost");
  throw Failure(message_of(exception));
}

}  // namespace rt::wire
