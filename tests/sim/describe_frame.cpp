/// Prints letters field by field, so that a new one needs no code here. Nothing else looks inside a frame.

#include <typeinfo>

#include "describe.hpp"
#include "frame.hpp"
#include "ipc/codec.hpp"
#include "letters.hpp"
#include "timeline.hpp"

namespace rt::sim {
namespace {

template <class T>
std::string show(const T& value) {
  if constexpr (std::is_same_v<T, ObjectId>) {
    return value ? to_string(value) : "-";
  } else if constexpr (std::is_same_v<T, Bundle>) {
    return "[" + describe(value) + "]";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.find('\0') == std::string::npos ? '"' + value + '"' : fmt::format("<{}>", value.size());
  } else if constexpr (ipc::HasFields<T>) {
    const auto show_all = [](const auto&... field) { return join({show(field)...}, " "); };
    return "{" + std::apply(show_all, const_cast<T&>(value).fields()) + "}";
  } else if constexpr (requires { value.has_value(); }) {
    return value ? show(*value) : "-";
  } else if constexpr (requires { value.begin(); }) {
    std::vector<std::string> items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(show(item));
    return "(" + join(items, " ") + ")";
  } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
    return std::to_string(static_cast<int64_t>(value));
  } else if constexpr (std::is_same_v<T, Owner>) {
    return fmt::format("{}", value);
  } else {
    return "_";
  }
}

}  // namespace

std::string describe_frame(std::string_view bytes) {
  const std::vector<std::byte> aligned(as_bytes(bytes).begin(), as_bytes(bytes).end());
  const auto frame = ipc::Decoder(aligned).read_value<node::Frame>();
  std::vector<std::string> parts{fmt::format("from letter {}, has read {}", frame.first, frame.processed)};
  const auto show_letter = [&](const auto& letter) {
    const std::string type = demangle(typeid(letter).name());
    parts.push_back(type.substr(type.rfind(':') + 1) + show(letter));
  };
  for (const node::Envelope& envelope : frame.letters)
    std::visit(show_letter, ipc::from_bytes<node::letter::Letter>(envelope.body));
  return join(parts, "; ");
}

}  // namespace rt::sim
