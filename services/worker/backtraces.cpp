#include "backtraces.hpp"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <exception>

#include "base/text.hpp"
#include "ipc/last_words.hpp"

namespace rt::worker {
namespace {

struct Stack {
  std::array<uintptr_t, 48> addresses;
  size_t size;
};

thread_local Stack last_throw;
thread_local const void* last_thrown = nullptr;
ipc::Channel* crash_channel = nullptr;
/// A forked child shares the channel, and must not write its own end there.
pid_t worker_pid = 0;

Stack capture() {
  Stack stack{};
  const auto add = [](_Unwind_Context* frame, void* context) {
    auto& [addresses, size] = *static_cast<Stack*>(context);
    int is_exact = 0;
    const uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    // A return address may already belong to the next line.
    const uintptr_t place = address - (is_exact != 0 ? 0 : 1);
    // A recursion shows once, which leaves room for what began it.
    if (address != 0 && (size == 0 || addresses[size - 1] != place)) addresses[size++] = place;
    return size < addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(add, &stack);
  return stack;
}

/// Prints the job's own frames. It calls no allocator but libbacktrace's, so it works with a damaged heap.
template <class Text>
class Printer {
 public:
  explicit Printer(Text& text) : text_(text) {}

  void print(const Stack& stack) {
    // Made late, so that it knows the libraries that the job has loaded.
    static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore_error, nullptr);
    for (const uintptr_t address : std::span(stack.addresses.data(), stack.size)) {
      Dl_info library{};
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      if (::dladdr(reinterpret_cast<void*>(address), &library) == 0) continue;
      library_ = base_name(library.dli_fname);
      if (library_ == "rt-worker" || library_ == "librt_api.so") continue;
      if (library_.starts_with("libc.so") || library_.starts_with("libstdc++.so") ||
          library_.starts_with("libgcc_s")) {
        if (frames_ > 0 || library.dli_sname == nullptr) continue;
        print_frame(library.dli_sname, nullptr, 0);
        frames_ = 0;
        continue;
      }
      symbol_ = nullptr;
      backtrace_syminfo(state, address, on_symbol, ignore_error, this);
      has_line_ = false;
      backtrace_pcinfo(state, address, on_line, ignore_error, this);
      if (!has_line_) print_frame(symbol_, nullptr, 0);
    }
  }

 private:
  static std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }
  static void ignore_error(void*, const char*, int) {}
  static void on_symbol(void* self, uintptr_t, const char* name, uintptr_t, uintptr_t) {
    static_cast<Printer*>(self)->symbol_ = name;
  }
  static int on_line(void* context, uintptr_t, const char* file, int line, const char* function) {
    auto& self = *static_cast<Printer*>(context);
    if (file == nullptr) return 0;
    self.has_line_ = true;
    self.print_frame(function != nullptr ? function : self.symbol_, file, line);
    return 0;
  }

  void print_frame(const char* function, const char* file, int line) {
    const std::string_view name = function != nullptr ? function : "?";
    const std::string_view path = file != nullptr ? file : "";
    // All that lies between the thunk and the job's function is rt's or the standard library's plumbing.
    if (name.find("N2rt6detail") != std::string_view::npos || path.find("/rt/api/") != std::string_view::npos)
      return;
    if (path.ends_with("/bits/invoke.h") || path.ends_with("/tuple")) return;
    ++frames_;
    text_.append(ipc::frame_prefix);
    text_.append(name);
    if (file == nullptr) return;
    std::array<char, 16> digits{};
    text_.append(" (");
    text_.append(base_name(path));
    text_.append(":");
    text_.append(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), line).ptr));
    text_.append(")");
  }

  Text& text_;
  std::string_view library_;
  const char* symbol_ = nullptr;
  bool has_line_ = false;
  size_t frames_ = 0;
};

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  ::raise(signal);
}

void on_fatal_signal(int signal) {
  if (::getpid() != worker_pid) return die_of(signal);
  // Whatever goes wrong from here on, the process still ends, and with the first signal.
  static std::atomic<int> first_signal = 0;
  if (int none = 0; !first_signal.compare_exchange_strong(none, signal)) {
    while (true) ::pause();
  }
  constexpr unsigned patience_seconds = 10;
  std::signal(SIGALRM, [](int) { die_of(first_signal); });
  ::alarm(patience_seconds);

  if (::ftrylockfile(stdout) == 0) ::fflush_unlocked(stdout);
  Printer(crash_channel->last_words).print(capture());
  die_of(signal);
}

[[noreturn]] void on_terminate() {
  if (std::current_exception() && ::getpid() == worker_pid)
    crash_channel->last_words.append("nothing caught " + describe_current_exception());
  std::abort();
}

}  // namespace

void record_crashes(ipc::Channel& channel) {
  crash_channel = &channel;
  worker_pid = ::getpid();
  // A stack overflow leaves no room for the handler on the stack itself.
  static std::array<char, 256 * limits::kib> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP})
    ::sigaction(signal, &action, nullptr);
  std::set_terminate(on_terminate);
}

std::string throw_site() {
  // An exception that was kept and thrown again, as a coroutine's is, need not be the latest.
  const std::exception_ptr current = std::current_exception();
  if (current && *reinterpret_cast<const void* const*>(&current) != last_thrown) return {};
  std::string text;
  Printer(text).print(last_throw);
  return text;
}

std::string describe_current_exception() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  std::string name = type != nullptr ? demangle(type->name()) : "an exception";
  try {
    throw;
  } catch (const std::exception& error) {
    return name + ": " + error.what();
  } catch (...) {
    return name;
  }
}

}  // namespace rt::worker

/// By the time an exception is caught its stack is gone, so every `throw` in the process passes through here.
void __cxxabiv1::__cxa_throw(void* object, std::type_info* type, void (*destroy)(void*)) {
  using Throw = void (*)(void*, std::type_info*, void (*)(void*));
  static const auto real_throw = reinterpret_cast<Throw>(::dlsym(RTLD_NEXT, "__cxa_throw"));
  rt::worker::last_throw = rt::worker::capture();
  rt::worker::last_thrown = object;
  real_throw(object, type, destroy);
  std::abort();
}
