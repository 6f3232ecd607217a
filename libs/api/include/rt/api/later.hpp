#pragma once

#include <memory>
#include <mutex>
#include <rt/api/promise.hpp>
#include <rt/api/ref.hpp>

namespace rt {

/// Lets a method reply after it has returned, so that its actor can take other calls meanwhile. The method
/// returns a `Later<T>` and keeps a copy; its caller gets a `Ref<T>`. Any thread may answer, once.
template <class T>
class Later {
  using Value = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

 public:
  void reply(Value value)
    requires(!std::is_void_v<T>)
  {
    answer(std::move(value), "");
  }
  void reply()
    requires std::is_void_v<T>
  {
    answer(Value{}, "");
  }
  /// The caller gets a `TaskError`.
  void fail(const std::string& message) { answer(std::nullopt, message); }

  /// For rt's own use: says whom the answer goes to.
  void bind(rt_promise* promise) const {
    const std::lock_guard lock(state_->mutex);
    state_->callers.push_back(rt_defer(promise));
    if (state_->answered) state_->deliver();
  }

 private:
  struct State {
    std::mutex mutex;
    std::vector<rt_promise*> callers;
    bool answered = false;
    std::optional<Value> value;
    std::string failure = "its rt::Later was destroyed with no reply";

    void deliver() noexcept {
      for (rt_promise* promise : std::exchange(callers, {})) {
        try {
          if (value) detail::fulfil(promise, [&](Writer& out) { detail::write_owned(out, *value); });
          if (!value) rt_reject(promise, RT_TASK_ERROR, nullptr, failure.c_str());
        } catch (...) {
          detail::reject_with_current_exception(promise);
        }
      }
    }
    ~State() { deliver(); }
  };

  void answer(std::optional<Value> value, const std::string& failure) {
    const std::lock_guard lock(state_->mutex);
    if (std::exchange(state_->answered, true))
      throw InvalidArgument("this rt::Later has been answered already");
    if (value) state_->value.emplace(std::move(*value));
    state_->failure = failure;
    state_->deliver();
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace rt
