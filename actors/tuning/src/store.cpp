#include "store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/failure.hpp"
#include "common/keeping.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

namespace fs = std::filesystem;

constexpr int format = 1;
constexpr Duration sync_delay = 100ms;
constexpr int state_count = static_cast<int>(Trial::State::failed) + 1;

/// What must not change for the stored trials to keep their meaning.
Json header_of(const Space& space, const Options& options) {
  constexpr std::array schedulers{"fifo", "median", "asha", "asha_pausing", "hyperband", "pbt"};
  Json header = Json::object();
  header.set("format", format)
      .set("metric", options.metric)
      .set("mode", options.mode == Mode::max ? "max" : "min")
      .set("time_key", options.time_key)
      .set("space", to_json(space))
      .set("scheduler", schedulers.at(static_cast<size_t>(options.scheduler)))
      .set("grace", options.grace)
      .set("reduction", options.reduction)
      .set("max_time", options.max_time ? Json(*options.max_time) : Json())
      .set("grid_points", options.searcher == Searcher::grid ? options.grid_points : 0)
      .set("identity", options.identity);
  return header;
}

struct Writer {
  Json operator()(const Added& added) const {
    return Json::object().set("add", to_json(added.config)).set("parent", added.parent);
  }
  Json operator()(const Reported& reported) const {
    Json metrics = Json::object();
    for (const auto& [name, value] : reported.metrics) metrics.set(name, value);
    return Json::object()
        .set("report", reported.trial)
        .set("time", reported.time)
        .set("at", reported.at)
        .set("metrics", std::move(metrics));
  }
  Json operator()(const Moved& moved) const {
    return Json::object()
        .set("move", moved.trial)
        .set("state", to_string(moved.state))
        .set("seconds", moved.seconds)
        .set("at", moved.at)
        .set("cause", moved.cause);
  }
};

/// `reports` has, for each trial so far, whether it has a curve.
Change read_change(const Json& line, const Space& space, const std::string& metric,
                   std::vector<bool>& reports) {
  const auto id_in = [&](const char* key, int64_t least) {
    const int64_t id = line[key].integer();
    if (id < least || id > std::ssize(reports)) throw Failure("there is no trial " + std::to_string(id));
    return static_cast<int>(id);
  };
  if (!line["add"].is_null()) {
    const int parent = id_in("parent", 0);
    if (parent != 0 && !reports[parent - 1]) throw Failure("a parent has not reported");
    reports.push_back(parent != 0);
    return Added{config_from(line["add"], space), parent};
  }
  if (!line["report"].is_null()) {
    Reported reported{id_in("report", 1),
                      line["time"].number(),
                      line["at"].number(),
                      {{metric, line["metrics"][metric].number()}}};
    for (const auto& [name, value] : line["metrics"].members())
      reported.metrics[name] = value.is_null() ? NAN : value.number();
    reports[reported.trial - 1] = true;
    return reported;
  }
  for (int index = 0; index < state_count; ++index) {
    const auto state = static_cast<Trial::State>(index);
    if (to_string(state) == line["state"].text())
      return Moved{id_in("move", 1), state, line["seconds"].number(), line["at"].number(),
                   line["cause"].text()};
  }
  throw Failure("a state is unknown");
}

}  // namespace

Store::Store(const Space& space, const Options& options) : space_(space), folder_(options.out) {
  if (folder_.empty()) return;
  const std::string if_taken = "the study in " + folder_ + " is running already";
  lock_ = common::claim_folder(folder_, if_taken);
  const std::string path = folder_ + "/study.jsonl";
  if (!fs::exists(path) && (fs::exists(folder_ + "/checkpoints") || fs::exists(folder_ + "/logs") ||
                            fs::exists(folder_ + "/trials.csv") || fs::exists(folder_ + "/trials.json")))
    throw Failure(folder_ + " is no study, and has files that one would overwrite\n  choose another folder");
  journal_ = Fd::checked(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
                         "cannot write " + path);
  // Some network file systems lock only a file that is open for writing.
  common::lock_or_throw(journal_, if_taken);
  open(header_of(space, options));
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder_ + "/checkpoints", none))
    on_disk_.insert(std::atoi(entry.path().filename().c_str()));
}

void Store::open(const Json& header) {
  const std::string path = folder_ + "/study.jsonl";
  std::string text = read_file(path);
  // A crash may have cut the last line short.
  text.resize(text.rfind('\n') + 1);
  std::vector<bool> reports;
  std::string difference;
  size_t number = 1;
  try {
    for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos && difference.empty();
         start = end + 1, ++number) {
      std::string_view line = std::string_view(text).substr(start, end + 1 - start);
      if (number > 1) {
        history_.push_back(read_change(Json::parse(line), space_, header["metric"].text(), reports));
        continue;
      }
      const Json stored = common::take_heading(line, format);
      for (const auto& [key, value] : header.members()) {
        if (difference.empty() && stored[key].dump() != value.dump())
          difference = "its `" + key + "` is " + stored[key].dump() + ", and this one's is " + value.dump();
      }
    }
  } catch (const Failure& failure) {
    throw Failure("cannot read " + path + ", line " + std::to_string(number) + ": " + failure.what());
  }
  const bool has_scores = text.find("\n{\"report\":") != std::string::npos;
  if (!difference.empty() && has_scores)
    throw Failure(folder_ + " has another study: " + difference + "\n  choose another folder for this one");
  if (!has_scores) {
    history_.clear();
    text.clear();
    unwritten_ = header.dump() + "\n";
    std::error_code none;
    for (const char* part : {"/checkpoints", "/logs"}) fs::remove_all(folder_ + part, none);
  }
  if (::ftruncate(journal_.get(), static_cast<off_t>(text.size())) != 0)
    fail_with_errno("cannot write " + path);
  flush();
}

void Store::append(const Change& change) {
  if (journal_) unwritten_ += std::visit(Writer{}, change).dump() + "\n";
}

void Store::flush() {
  if (!unwritten_.empty()) {
    if (!write_all(journal_.get(), std::exchange(unwritten_, {})))
      fail_with_errno("cannot write the study in " + folder_);
    sync_at_ = std::min(sync_at_, Clock::now() + sync_delay / 2);
  }
  if (Clock::now() >= sync_at_) sync();
}

void Store::sync() {
  if (journal_) ::fdatasync(journal_.get());
  sync_at_ = never;
}

void Store::keep_checkpoint(int trial, const Checkpoint& checkpoint) {
  checkpoints_[trial] = checkpoint;
  if (folder_.empty()) return;
  ::mkdir((folder_ + "/checkpoints").c_str(), 0777);
  const std::string bytes = rt::get(checkpoint.bytes);
  const Json heading =
      Json::object().set("format", format).set("time", checkpoint.time).set("bytes", bytes.size());
  replace_file(checkpoint_path(trial), heading.dump() + "\n" + bytes, 0666, Durable::no);
  on_disk_.insert(trial);
  // The disk has it, so a study of many paused trials needs no memory for them.
  checkpoints_.erase(trial);
}

Checkpoint Store::checkpoint(int trial) {
  if (checkpoints_.contains(trial)) return checkpoints_.at(trial);
  if (!on_disk_.contains(trial)) return {};
  const std::string text = try_read_file(checkpoint_path(trial)).value_or("");
  try {
    std::string_view bytes = text;
    const Json heading = common::take_heading(bytes, format);
    if (heading["bytes"].integer() == std::ssize(bytes))
      return {heading["time"].number(), rt::put(std::string(bytes))};
  } catch (const common::NewerFormat& refusal) {
    throw Failure("cannot read " + checkpoint_path(trial) + ": " + refusal.what());
  } catch (const Failure&) {
    // A power cut has taken it, and the trial starts over.
  }
  return {};
}

void Store::drop_checkpoint(int trial) {
  checkpoints_.erase(trial);
  if (on_disk_.erase(trial) > 0) ::unlink(checkpoint_path(trial).c_str());
}

std::string Store::log_path(int trial) const {
  return folder_.empty() ? "" : folder_ + "/logs/" + std::to_string(trial) + ".log";
}

void Store::log(int trial, const std::string& text) const {
  if (folder_.empty()) return;
  ::mkdir((folder_ + "/logs").c_str(), 0777);
  const Fd file(::open(log_path(trial).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const auto size = static_cast<size_t>(::lseek(file.get(), 0, SEEK_END));
  if (size < max_log_bytes)
    write_all(file.get(),
              size + text.size() < max_log_bytes ? text : text + "\n[the rest of this log is left out]\n");
}

void Store::write_exports(const Result& result) const {
  if (folder_.empty()) return;
  replace_file(folder_ + "/trials.csv", result.csv(), 0666, Durable::no);
  replace_file(folder_ + "/trials.json", result.json(), 0666, Durable::no);
}

}  // namespace rt::tuning
