#include "functions.hpp"

#include <link.h>

#include <deque>

#include "base/text.hpp"

namespace rt::client {
namespace {

/// Libraries can load on any thread at any time, so it has a lock of its own.
struct Registry {
  std::mutex mutex;
  std::deque<rt_function> all;
  HashMap<uint64_t, const rt_function*> by_key;
  HashMap<uint64_t, const rt_function*> by_signature;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// FNV-1a.
uint64_t hash(std::string_view text, uint64_t state = 0xcbf29ce484222325) {
  for (const char letter : text) state = (state ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return state;
}

/// A job's library is stored under the hash of its content, so its file name stands for that content.
ipc::FunctionKey key_of(uintptr_t address) {
  struct Search {
    uintptr_t address;
    ipc::FunctionKey key;
  } search{address, 0};
  const auto visit = [](dl_phdr_info* library, size_t, void* context) {
    auto& [wanted, key] = *static_cast<Search*>(context);
    const uintptr_t offset = wanted - library->dlpi_addr;
    for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      const std::string_view path = library->dlpi_name;
      key = hash(path.substr(path.rfind('/') + 1)) + offset;
      return 1;
    }
    return 0;
  };
  ::dl_iterate_phdr(visit, &search);
  return search.key;
}

const rt_function* look_up(const HashMap<uint64_t, const rt_function*>& index, uint64_t key) {
  const std::lock_guard lock(registry().mutex);
  const auto found = index.find(key);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

std::string name_in(std::string_view spelling) {
  const size_t start = spelling.find("= ");
  std::string name = start == std::string_view::npos
                         ? demangle(std::string(spelling))
                         : std::string(spelling.substr(start + 2, spelling.rfind(']') - start - 2));
  if (name.find("<lambda(") != std::string::npos || name.find("(lambda at ") != std::string::npos)
    return "lambda";

  for (const std::string_view noise : {"{anonymous}::", "(anonymous namespace)::"}) {
    for (size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  }
  if (name.starts_with('&')) name.erase(0, 1);
  return name.substr(0, limits::name_bytes);
}

const rt_function* function_by_key(ipc::FunctionKey key) { return look_up(registry().by_key, key); }
const rt_function* function_by_signature(uint64_t signature) {
  return look_up(registry().by_signature, signature);
}

void define(Session& session, const rt_function& function) {
  if (std::exchange(function.is_defined, true)) return;
  session.connection.write(ipc::Define{function.key, function.signature, function.name});
}

}  // namespace rt::client

const rt_function* rt_register(void (*thunk)(const rt_call*), const char* spelling, const char* key) {
  using namespace rt::client;
  rt_function function{thunk, key_of(reinterpret_cast<uintptr_t>(thunk)), 0, name_in(spelling)};
  function.signature = hash(key);

  Registry& known = registry();
  const std::lock_guard lock(known.mutex);
  const rt_function* added = &known.all.emplace_back(std::move(function));
  known.by_key[added->key] = added;
  if (!known.by_signature.emplace(added->signature, added).second)
    known.by_signature[added->signature] = nullptr;
  return added;
}
