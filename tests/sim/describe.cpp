#include "describe.hpp"

#include <array>

#include "world.hpp"

namespace rt::sim {
namespace {

namespace talk = control::talk;

std::string describe(const ipc::Value& value) {
  if (value.fault != FaultKind::none) return fmt::format("{}: {}", name_of(value.fault), as_text(value.data));
  return value.block ? fmt::format("{} bytes at {}", value.block->size, value.block->offset) : "inline";
}

std::string listed(const char* label, ipc::Ids ids) {
  std::string text = ids.empty() ? "" : fmt::format(" {}", label);
  for (const ObjectId id : ids) text += fmt::format(" {}", id);
  return text;
}

std::string describe(const ipc::CallOptions& options) {
  std::string text =
      fmt::format(" [{}] retries {}", rt::describe(options.bundle), options.retries.value_or(0));
  if (options.reservation) text += fmt::format(" in {}/{}", options.reservation, options.reserved_bundle);
  for (const Label& label : options.labels) text += " on " + label.value;
  if (options.timeout > Duration::zero()) text += " timeout " + format_duration(options.timeout);
  return text + (options.spread ? " spread " : " ") + std::string(options.name);
}

std::string describe(const ipc::Arguments& arguments) {
  return listed("needs", arguments.dependencies) + listed("holds", arguments.contained);
}

std::string describe(const std::vector<talk::Place>& places) {
  std::string text;
  for (const talk::Place& place : places)
    text += fmt::format(" {}{}", place.owner, place.alive ? "" : " (dead)");
  return text;
}

std::string describe(const node::Row& row) {
  std::string text;
  for (const auto& [column, value] : row)
    text +=
        std::visit([name = column](const auto& each) { return fmt::format(" {}={}", name, each); }, value);
  return text;
}

}  // namespace

std::string describe_up(Bytes message) {
  static constexpr std::array names{
      "define", "submit",  "spawn",   "reserve", "put",      "allocate", "abandon", "hold",   "release",
      "watch",  "blocked", "resumed", "started", "deferred", "done",     "cancel",  "kill",   "find",
      "sign",   "ask",     "pin",     "unpin",   "saved",    "yield",    "next",    "publish"};
  using ipc::Up;
  ipc::Decoder in(message);
  const Up tag = in.tag<Up>();
  std::string text = names.at(static_cast<size_t>(tag));
  switch (tag) {
    case Up::submit: {
      const auto submit = in.read<ipc::Submit>();
      text += fmt::format(" {} f{}{}", submit.id, submit.function,
                          submit.actor ? " to " + to_string(submit.actor) : "");
      return text + (submit.options ? describe(*submit.options) : "") + describe(submit.arguments);
    }
    case Up::spawn: {
      const auto spawn = in.read<ipc::Spawn>();
      return fmt::format("{} {} {} of {}, restarts {}{}{}{}", text, spawn.id, spawn.rank, spawn.group_size,
                         spawn.restarts, spawn.detached ? " detached" : "", describe(spawn.options),
                         describe(spawn.arguments));
    }
    case Up::reserve: {
      const auto reserve = in.read<ipc::Reserve>();
      return fmt::format("{} {} {} x [{}] strategy {}", text, reserve.id, reserve.bundles.size(),
                         rt::describe(reserve.bundles.front()), static_cast<int>(reserve.strategy));
    }
    case Up::put: {
      const auto put = in.read<ipc::Put>();
      return fmt::format("{} {} {}{}", text, put.id, describe(put.value), listed("holds", put.contained));
    }
    case Up::done: {
      const auto done = in.read<ipc::Done>();
      return fmt::format("{} #{} {}{}", text, done.ticket, describe(done.value),
                         listed("holds", done.contained));
    }
    case Up::pin: return fmt::format("{} {}", text, in.read<ipc::Pin>().id);
    case Up::next: {
      const auto next = in.read<ipc::Next>();
      return fmt::format("{} {} of {}", text, next.id, next.stream);
    }
    case Up::hold:
    case Up::release:
    case Up::watch:
    case Up::cancel:
    case Up::kill: return fmt::format("{} {}", text, in.tag<ObjectId>());
    default: return text;
  }
}

std::string describe_down(Bytes message) {
  ipc::Decoder in(message);
  switch (in.tag<ipc::Down>()) {
    case ipc::Down::assign: return "assign";
    case ipc::Down::credit: return "credit";
    case ipc::Down::retire: return "retire";
    case ipc::Down::unwanted: return fmt::format("unwanted #{}", in.read<ipc::Unwanted>().ticket);
    case ipc::Down::run: {
      const auto run = in.read<ipc::Run>();
      return fmt::format("run #{} {} f{} attempt {}", run.ticket, run.id, run.function, run.attempt);
    }
    case ipc::Down::ready: {
      const auto ready = in.read<ipc::Ready>();
      return fmt::format("ready {} {}", ready.id, ready.is_stored ? "stored" : describe(ready.value));
    }
    case ipc::Down::answer: break;
  }
  const auto answer = in.read<ipc::Answer>();
  if (answer.fault != FaultKind::none)
    return fmt::format("answer {}: {}", name_of(answer.fault), answer.message);
  return answer.id ? fmt::format("answer {}", answer.id) : "answer";
}

std::string describe(const talk::Question& question) {
  static constexpr std::array names{"heartbeat", "locate",  "find-room", "plan", "all-nodes",
                                    "claim",     "release", "find",      "leave"};
  return names.at(question.index());
}

std::string describe(const talk::Answer& answer) {
  if (const auto* located = std::get_if<talk::Located>(&answer)) return "located" + describe(located->places);
  if (const auto* planned = std::get_if<talk::Planned>(&answer))
    return "planned" + describe(planned->places) + (planned->misfit ? " misfit" : "");
  if (const auto* named = std::get_if<talk::Named>(&answer))
    return named->holder ? fmt::format("named {} of job {}", named->holder->id, number(named->holder->job))
                         : "no name";
  if (const auto* room = std::get_if<talk::Room>(&answer)) {
    std::string text = room->misfit ? "room: misfit" : "room:";
    for (const talk::Candidate& each : room->candidates)
      text += fmt::format(" {} [{}]", each.owner, rt::describe(each.free));
    return text;
  }
  return std::holds_alternative<talk::Fenced>(answer) ? "fenced" : "an answer";
}

std::string describe(const Host& host) {
  constexpr size_t most_rows = 12;
  const node::Status status = host.node().status();
  std::string text = fmt::format("\n  {} has {} free; pending: {}", host.owner(), rt::describe(status.free),
                                 join(status.pending, ", "));
  for (const Process* process : host.processes()) {
    if (process->running.empty() && !process->assignment.is_driver) continue;
    text += fmt::format("\n    w{}{} waits for {} (last watched {})", number(process->id),
                        listed("in", process->running), process->waits_for, process->waits_on);
  }
  for (const node::Listing kind :
       {node::Listing::tasks, node::Listing::actors, node::Listing::groups, node::Listing::objects}) {
    for (const node::Row& row : host.node().list({kind, JobId{}, most_rows}).rows) {
      const std::string line = describe(row);
      const auto says = [&](const char* word) { return line.find(word) != std::string::npos; };
      if (!says("=finished") && !says("=failed") && !says("=dead")) text += "\n   " + line;
    }
  }
  return text;
}

}  // namespace rt::sim
