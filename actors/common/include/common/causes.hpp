/// What an error's type does not tell, and its message does. Every built job carries these, so the phrases
/// that they look for must stay in the runtime's messages; tests on real failures hold the two together.
#pragma once

#include <rt/api/errors.hpp>

#include "common/words.hpp"

namespace rt::common {

template <class Kind>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

inline bool says(const std::exception& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

/// Whether a task, a method or a constructor threw, as against a process that died.
inline bool was_thrown(const std::exception& error) {
  return is_a<Error>(error) && first_line(error.what()).find(" threw ") != std::string::npos;
}

/// The message of what was thrown, without the function, node and process before it. Any other error is
/// whole.
inline std::string own_words(const std::exception& error) {
  std::string text = error.what();
  if (const size_t said = text.find("): "); was_thrown(error) && said < text.find('\n'))
    text.erase(0, said + 3);
  return text;
}

/// The same with no backtrace, for someone who did not write the code.
inline std::string reason_in(const std::exception& error) { return first_line(own_words(error)); }

/// No fault of the work's, whether it was its own node or that of something it waited for.
inline bool is_loss_of_node(const std::exception& error) {
  return says(error, "was lost when node") || says(error, "has died");
}

inline bool is_for_want_of_memory(const std::exception& error) {
  return is_a<TaskError>(error) ? says(error, "threw std::bad_alloc")
                                : is_a<ActorDied>(error) && says(error, "memory ran short");
}

/// Which is also how the kernel kills for memory, with no word of why.
inline bool was_killed(const std::exception& error) {
  return is_a<ActorDied>(error) && says(error, "SIGKILL");
}

}  // namespace rt::common
