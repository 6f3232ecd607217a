#include "ipc/last_words.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rt::ipc {

std::string readable_trace(std::string_view text) {
  constexpr size_t longest_name = 200;
  std::string readable;
  for (size_t at = 0; (at = text.find(frame_prefix)) != std::string_view::npos;) {
    readable += text.substr(0, at + frame_prefix.size());
    text.remove_prefix(at + frame_prefix.size());
    const size_t end = std::min(text.find_first_of(" \n"), text.size());
    std::string name(text.substr(0, end));
    // A plain C name such as `f` would demangle as a type.
    if (name.starts_with("_Z")) name = demangle(name);
    readable += name.size() > longest_name ? name.substr(0, longest_name) + "..." : name;
    text.remove_prefix(end);
  }
  return readable += text;
}

}  // namespace rt::ipc
