/// rt-worker: a blank process that its raylet turns into a job's driver, a worker or an actor.

#include <dlfcn.h>
#include <fmt/core.h>
#include <rt/abi.h>
#include <unistd.h>

#include "backtraces.hpp"
#include "base/text.hpp"
#include "client/process.hpp"
#include "ipc/last_words.hpp"
#include "surroundings.hpp"

namespace rt::worker {
namespace {

using Main = int (*)(int, char**, char**);

/// The loader's complaint in the user's terms: their name for the file, and C++ names as written.
std::string explain_load_error(const ipc::Assign& assignment) {
  std::string reason = ::dlerror();
  if (reason.starts_with(assignment.library + ": ")) reason.erase(0, assignment.library.size() + 2);
  constexpr std::string_view undefined = "undefined symbol: ";
  if (!reason.starts_with(undefined)) return reason;
  const std::string symbol = reason.substr(undefined.size());
  return fmt::format("undefined symbol `{}`\n  {}", symbol.starts_with("_Z") ? demangle(symbol) : symbol,
                     symbol.starts_with("rt_")
                         ? "it may have been built for a newer rt than this one, " RT_VERSION
                         : "link the source or library that defines it");
}

Main load(const ipc::Assign& assignment) {
  const auto refuse = [&](const std::string& reason) {
    return Failure(fmt::format("cannot run {}: {}", assignment.argv.at(0), reason));
  };
  void* library = ::dlopen(assignment.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw refuse(explain_load_error(assignment));

  auto entry = reinterpret_cast<Main>(::dlsym(library, "main"));
  if (const auto describe = reinterpret_cast<const rt_job* (*)()>(::dlsym(library, "rt_job_entry"))) {
    const rt_job& job = *describe();
    if (job.interface_version > RT_INTERFACE_VERSION) {
      throw refuse(fmt::format("it was built for version {} of the job interface, and rt {} has version {}",
                               job.interface_version, RT_VERSION, int{RT_INTERFACE_VERSION}));
    }
    entry = job.main;
  }
  if (entry == nullptr)
    throw refuse("it has no `main`\n  a job is an ordinary program, built with `rt build`");
  return entry;
}

int drive(Main entry, const std::vector<std::string>& given) {
  // Never freed: a program may keep `argv` until its last destructor.
  static auto& arguments = *new std::vector(given);
  static auto& argv = *new std::vector<char*>;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  try {
    return entry(static_cast<int>(arguments.size()), argv.data(), environ);
  } catch (...) {
    const std::string trace = ipc::readable_trace(throw_site());
    const std::string exception = describe_current_exception();
    throw Failure("`main` threw " + exception + (exception.starts_with("rt::") ? "" : trace));
  }
}

int run(ipc::Channel& channel, char** argv) {
  bind_to_raylet(channel);
  record_crashes(channel);
  const ipc::Assign& assignment = client::process::await_assignment();
  enter(assignment, argv);
  client::process::hide_descriptors();
  const Main entry = load(assignment);
  client::process::start(throw_site);
  if (assignment.is_driver) return drive(entry, assignment.argv);
  client::process::serve();
  return 0;
}

}  // namespace
}  // namespace rt::worker

int main(int, char** argv) {
  rt::ipc::Channel* channel = nullptr;
  try {
    channel = &rt::client::process::attach();
    return rt::worker::run(*channel, argv);
  } catch (const std::exception& failure) {
    if (channel == nullptr) fmt::print(stderr, "error: only a raylet starts rt-worker: {}\n", failure.what());
    if (channel != nullptr) channel->last_words.append(failure.what());
    return 1;
  }
}
