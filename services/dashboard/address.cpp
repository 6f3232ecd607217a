#include "address.hpp"

#include <kj/encoding.h>

#include <algorithm>

#include "base/text.hpp"

namespace rt::dashboard {
namespace {

bool is_control(unsigned char c) { return c < ' ' || c == '\x7f'; }

std::optional<std::string> decode(std::string_view text, bool is_query) {
  const auto bytes = kj::decodeBinaryUriComponent({text.data(), text.size()}, {false, is_query});
  if (bytes.hadErrors) return std::nullopt;
  return std::string(bytes.begin(), bytes.end());
}

bool is_plain_part(const std::string& part) {
  return !part.empty() && part != "." && part != ".." && part.find_first_of("/\\") == std::string::npos &&
         std::ranges::none_of(part, is_control);
}

}  // namespace

std::optional<Address> parse_address(std::string_view target) {
  if (!target.starts_with('/') || target.find('#') != std::string_view::npos) return std::nullopt;
  const size_t mark = std::min(target.find('?'), target.size());
  std::vector<std::string> parts = split(target.substr(1, mark - 1), '/');
  if (!parts.empty() && parts.back().empty()) parts.pop_back();
  Address address;
  for (const std::string& part : parts) {
    const std::optional<std::string> decoded = decode(part, false);
    if (!decoded || !is_plain_part(*decoded)) return std::nullopt;
    address.path.push_back(*decoded);
  }
  for (const std::string& setting : split(target.substr(std::min(mark + 1, target.size())), '&')) {
    const size_t equals = setting.find('=');
    const std::optional<std::string> name = decode(setting.substr(0, equals), true);
    const std::optional<std::string> value =
        decode(equals == std::string::npos ? "" : setting.substr(equals + 1), true);
    if (!name || !value) return std::nullopt;
    if (!setting.empty()) address.query.emplace_back(*name, *value);
  }
  return address;
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool matches(std::string_view pattern, const std::vector<std::string>& path) {
  if (pattern.size() > 1 && pattern.ends_with('/')) pattern.remove_suffix(1);
  return std::ranges::equal(split(pattern.substr(1), '/'), path,
                            [](const std::string& wanted, const std::string& given) {
                              return wanted.starts_with('{') || wanted == given;
                            });
}

}  // namespace rt::dashboard
