#include "launch/agent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "ipc/codec.hpp"
#include "parcel.hpp"
#include "service/host.hpp"
#include "service/install.hpp"
#include "service/terminal_text.hpp"

namespace rt::launch {
namespace {

constexpr Duration max_time_to_copy = 10min;
constexpr Duration max_time_to_end = 5s;
constexpr Duration longest_probe = 5s;
constexpr Duration shortest_probe = 200ms;
/// The scripts' own lines have this after the mark. No hexadecimal does.
constexpr std::string_view missing = "-missing ";
constexpr std::string_view broken = "-broken";

/// A shell reads all of a `{ }` before it runs any of it, and nothing more is sent until that has answered.
/// So the shell's buffer never swallows what is meant for the programs that it starts.
std::string search_script() {
  return fmt::format(R"sh({{
copy=${{XDG_CACHE_HOME:-$HOME/.cache}}/rt/{0}
installed=$(command -v rt) && installed=$(readlink -f "$installed")
other=
for prefix in {1} "${{installed%/bin/rt}}" "$copy"; do
  [ -n "$prefix" ] && [ -x "$prefix/bin/rt" ] || continue
  [ "$("$prefix/lib/rt/rt-agent" --release 2>/dev/null </dev/null)" = {2} ] && exec "$prefix/lib/rt/rt-agent"
  other=${{other:-"$("$prefix/bin/rt" --version 2>/dev/null </dev/null | head -n 1) in $prefix"}}
done
echo; echo "{3}{4}$other"
}}
)sh",
                     parcel_name(), service::shell_word(service::Install::of_this_program().prefix()),
                     release(), mark, missing);
}

/// Hosts may share the folder, so the copy gets its name only when it is whole.
std::string copy_script(size_t bytes) {
  return fmt::format(R"sh({{
mkdir -p "${{copy%/*}}" && draft=$(mktemp -d "$copy.XXXXXX") && echo "{0}-ready" &&
  head -c {1} | tar -xof - -C "$draft" && "$draft/lib/rt/rt-agent" --release >/dev/null </dev/null &&
  {{ mv -T "$draft" "$copy" 2>/dev/null || rm -rf "$draft"; }} && exec "$copy/lib/rt/rt-agent"
rm -rf "$draft"
echo "{0}{2}"
exit 1
}}
)sh",
                     mark, bytes, broken);
}

Failure late(const std::string& what, const TimeLimit& limit, const Channel& channel, const char* advice) {
  return Failure(fmt::format("{} in {}{}\n  {}raise --start-timeout", what, format_duration(limit.length),
                             service::quote_last_lines(channel.errors()), advice));
}

}  // namespace

Duration TimeLimit::for_probes() const {
  return std::clamp<Duration>(
      std::chrono::floor<std::chrono::duration<int64_t, std::deci>>((deadline() - Clock::now()) * 2 / 3),
      shortest_probe, longest_probe);
}

Agent::Agent(Login login, const AgentOptions& options, TimeLimit& limit)
    : login_(std::move(login)), channel_(login_.argv, options.abandon) {
  std::string line;
  try {
    channel_.send(search_script(), limit.deadline());
    line = next_line(limit.deadline());
  } catch (const Late&) {
    if (login_.kind != Login::Kind::ssh) throw late("no shell started there", limit, channel_, "");
    throw late(
        "cannot log in: ssh got no answer", limit, channel_,
        "check that it is on, that no firewall drops ssh's port and that its login shell is quick, or ");
  }
  if (line.starts_with(missing)) {
    const std::string other = service::printable(trim(std::string_view(line).substr(missing.size())));
    const std::string has = other.starts_with("rt ") ? "has another release, " + other : "has no rt";
    if (!options.may_copy)
      throw NoRelease(fmt::format("it {}\n  install rt {} there, or leave out --no-copy", has, RT_VERSION));
    const Instant before = Clock::now();
    options.tell(fmt::format("{} {}, and is sent a copy of this one ({}) for ~/.cache/rt", login_.name, has,
                             format_bytes(parcel().size())));
    line = send_copy(has);
    limit.start += Clock::now() - before;
  }
  hello_ = std::get<Hello>(ipc::from_bytes<Reply>(from_line(line)));
  is_answering_ = true;
}

std::string Agent::send_copy(const std::string& has) {
  const Instant deadline = Clock::now() + max_time_to_copy;
  channel_.send(copy_script(parcel().size()), deadline);
  std::string line = next_line(deadline);
  if (line != broken) {
    channel_.send(parcel(), deadline);
    line = next_line(deadline);
  }
  if (line != broken) return line;
  channel_.close_input();
  channel_.finish(deadline);
  throw NoRelease(
      fmt::format("it {}, and a copy of this one cannot be stored or run there{}\n  install rt {} there", has,
                  service::quote_last_lines(channel_.errors()), RT_VERSION));
}

Agent::~Agent() {
  if (!is_answering_) return;
  dismiss();
  try {
    channel_.finish(end_by_);
  } catch (const Failure&) {
    // The login is then killed, and the agent finds its input closed.
  }
}

void Agent::dismiss() {
  channel_.close_input();
  persevere();
  end_by_ = std::min(end_by_, Clock::now() + max_time_to_end);
}

bool Agent::is_here() const {
  return hello_.host_key == service::host_key() &&
         (login_.kind != Login::Kind::ssh || login_.argv.end()[-2] == login_.name);
}

std::string Agent::next_line(Instant deadline) {
  while (const std::optional<std::string> line = channel_.receive(deadline)) {
    if (const size_t at = line->find(mark); at != std::string::npos) return line->substr(at + mark.size());
  }
  throw Failure(explain_login_failure(login_, channel_.finish(deadline), channel_.errors()));
}

Reply Agent::exchange(const Order& order, const TimeLimit& limit) {
  Reply reply;
  try {
    channel_.send(to_line(ipc::to_bytes(order)), limit.deadline());
    reply = ipc::from_bytes<Reply>(from_line(next_line(limit.deadline())));
  } catch (const Late&) {
    is_answering_ = false;
    throw late(std::holds_alternative<Start>(order) ? "its node had not started" : "it had not answered",
               limit, channel_, "");
  }
  if (const auto* refusal = std::get_if<Refusal>(&reply)) throw Failure(refusal->message);
  return reply;
}

std::string Agent::await_end(Instant deadline) {
  const int status = channel_.finish(deadline);
  return status == 0 ? "its node has stopped" + service::quote_last_lines(channel_.errors())
                     : explain_login_failure(login_, status, channel_.errors());
}

void Agent::let_go() {
  // Any other login ends with the agent, which has nothing left to do.
  if (login_.kind != Login::Kind::slurm) return;
  is_answering_ = false;
  channel_.let_go();
}

}  // namespace rt::launch
