#include "launch/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "service/terminal_text.hpp"

namespace rt::launch {
namespace {

constexpr size_t max_name_bytes = 255;
constexpr size_t max_quoted_bytes = 60;

std::string quoted(std::string_view text) {
  return "`" + service::printable(text.substr(0, max_quoted_bytes)) + "`";
}

uint32_t read_slots(std::string_view text) {
  uint32_t slots = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), slots);
  if (error == std::errc() && end == text.end() && slots >= 1 && slots <= max_slots) return slots;
  throw Failure(
      fmt::format("the slots are {}, but must be a whole number from 1 to {}", quoted(text), max_slots));
}

/// NAME or NAME:SLOTS, with an IPv6 address in brackets or, if it has no slots, bare.
Host read_entry(std::string_view entry) {
  Host host{std::string(entry)};
  const size_t colon = entry.rfind(':');
  if (colon != std::string_view::npos && (entry.find(':') == colon || entry[colon - 1] == ']'))
    host = {std::string(entry.substr(0, colon)), read_slots(entry.substr(colon + 1))};
  if (host.login.ends_with(']') && host.login.find(':') != std::string::npos)
    std::erase_if(host.login, [](char letter) { return letter == '[' || letter == ']'; });
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("._-@:%").find(letter) != std::string_view::npos;
  };
  // A name that starts with a dash would be a flag to ssh.
  if (host.name().empty() || host.login.size() > max_name_bytes || host.login[0] == '-' ||
      host.name()[0] == '-' || !std::ranges::all_of(host.login, is_plain))
    throw Failure(quoted(entry) + " is not a host's name");
  return host;
}

void add(std::vector<Host>& hosts, Host host) {
  const auto same = std::ranges::find(hosts, host.name(), &Host::name);
  if (same == hosts.end()) {
    if (hosts.size() == max_hosts) throw Failure(fmt::format("there may be at most {} hosts", max_hosts));
    return hosts.push_back(std::move(host));
  }
  if (same->login != host.login) throw Failure(quoted(host.name()) + " comes twice, with different users");
  same->slots = std::max(same->slots, 1U) + std::max(host.slots, 1U);
  if (same->slots > max_slots) throw Failure(fmt::format("a host may have at most {} slots", max_slots));
}

void read_line(std::vector<Host>& hosts, std::string line) {
  line = line.substr(0, line.find('#'));
  std::ranges::replace(line, '=', ' ');
  std::istringstream words(line);
  std::string name;
  if (!(words >> name)) return;
  Host host = read_entry(name);
  for (std::string key, value; words >> key; value.clear()) {
    words >> value;
    // Open MPI's upper bound matters only if the slots are not given.
    const bool is_bound = key == "max_slots" || key == "max-slots";
    if (key != "slots" && !is_bound) throw Failure(quoted(key) + " is not known; write `NAME slots=N`");
    const uint32_t slots = read_slots(value);
    if (!is_bound || host.slots == 0) host.slots = slots;
  }
  add(hosts, std::move(host));
}

/// Names are ASCII, so of UTF-16 it is enough to tell those letters from the rest.
std::string as_plain_text(std::string_view text) {
  const bool is_little = text.starts_with("\xff\xfe");
  if (!is_little && !text.starts_with("\xfe\xff"))
    return std::string(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  std::string plain;
  for (size_t i = 2; i + 1 < text.size(); i += 2) {
    const char low = text[is_little ? i : i + 1];
    plain += text[is_little ? i + 1 : i] == 0 ? low : '?';
  }
  return plain;
}

void replace_all(std::string& text, std::string_view from, char to) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const bool matches = text.compare(at, from.size(), from) == 0;
    result += matches ? to : text[at];
    at += matches ? from.size() : 1;
  }
  text = std::move(result);
}

}  // namespace

std::vector<Host> parse_hosts(std::string_view text) {
  std::vector<Host> hosts;
  for (const std::string& entry : split(text, ',')) {
    if (!trim(entry).empty()) add(hosts, read_entry(trim(entry)));
  }
  if (hosts.empty()) throw Failure("the list of hosts is empty; write it as in `-H a:2,b:2`");
  return hosts;
}

std::vector<Host> parse_host_lines(std::string_view text, const std::string& source) {
  if (text.size() > max_host_list_bytes)
    throw Failure(
        fmt::format("{} is over {}, which no list of hosts is", source, format_bytes(max_host_list_bytes)));
  std::string plain = as_plain_text(text);
  replace_all(plain, "\r\n", '\n');
  replace_all(plain, "\r", '\n');
  replace_all(plain, "\xc2\xa0", ' ');
  std::vector<Host> hosts;
  size_t number = 0;
  for (const std::string& line : split(plain, '\n')) {
    ++number;
    try {
      read_line(hosts, line);
    } catch (const Failure& failure) {
      throw Failure(fmt::format("{}, line {}: {}", source, number, failure.what()));
    }
  }
  return hosts;
}

std::vector<Host> read_hostfile(const std::string& path) {
  std::vector<Host> hosts = parse_host_lines(read_small_file(path, max_host_list_bytes), path);
  if (hosts.empty()) throw Failure(path + " names no host\n  give it a line such as `a slots=2` for each");
  return hosts;
}

}  // namespace rt::launch
