#include "ray/packages.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>
#include <filesystem>
#include <map>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "ray/unzip.hpp"
#include "service/actors.hpp"
#include "service/working_dir.hpp"

namespace rt::dashboard {
struct DiskWork {
  std::function<void()> run;
};
}  // namespace rt::dashboard

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::dashboard::DiskWork)

namespace rt::dashboard {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_name_bytes = 200;

void evict(const std::string& folder) {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    newest_first.emplace(entry.last_write_time(), entry);
  uint64_t bytes = 0;
  size_t count = 0;
  for (const auto& [used, entry] : newest_first) {
    bytes += entry.file_size();
    if (++count > Packages::max_stored || bytes > Packages::max_stored_bytes) fs::remove(entry);
  }
}

std::string store(const std::string& folder, const std::string& name, std::string_view zip) {
  const std::string draft = folder + "-draft";
  std::string flaw;
  service::remove_tree(draft);
  fs::create_directory(folder);
  try {
    unzip(zip, draft);
    replace_file(folder + "/" + name, service::pack_folder(draft), 0600, Durable::no);
  } catch (const Failure& failure) {
    flaw = failure.what();
  }
  service::remove_tree(draft);
  evict(folder);
  return flaw;
}

}  // namespace

struct Packages::Disk {
  ~Disk() { caf::anon_send_exit(actor, caf::exit_reason::user_shutdown); }

  service::Actors all;
  caf::actor actor = all.system().spawn<caf::detached>(
      []() -> caf::behavior { return {[](const DiskWork& work) { work.run(); }}; });
};

Packages::Packages(const service::Home& home) : folder_(home.scratch_folder() + "/packages") {}

Packages::~Packages() = default;

bool Packages::is_valid_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  return name.size() <= max_name_bytes && name.ends_with(".zip") && std::ranges::all_of(name, is_plain);
}

bool Packages::has(const std::string& name) const {
  return ::utimensat(AT_FDCWD, (folder_ + "/" + name).c_str(), nullptr, 0) == 0;
}

kj::Promise<std::string> Packages::put(const std::string& name, std::string zip) {
  return on_disk([folder = folder_, name, zip = std::move(zip)] { return store(folder, name, zip); });
}

kj::Promise<std::string> Packages::archive(const std::string& name) {
  if (!has(name)) return std::string();
  return on_disk([path = folder_ + "/" + name] { return try_read_file(path).value_or(""); });
}

kj::Promise<std::string> Packages::on_disk(std::function<std::string()> work) {
  if (!disk_) disk_ = std::make_unique<Disk>();
  auto pair = kj::newPromiseAndCrossThreadFulfiller<std::string>();
  const auto result = std::make_shared<decltype(pair.fulfiller)>(kj::mv(pair.fulfiller));
  caf::anon_send(disk_->actor, DiskWork{[result, work = std::move(work)] {
                   (*result)->rejectIfThrows([&] { (*result)->fulfill(work()); });
                 }});
  return kj::mv(pair.promise);
}

}  // namespace rt::dashboard
