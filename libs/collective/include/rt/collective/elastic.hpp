/// A group that goes on when members die, and takes in more when there is room.
///
///     double train() {
///       State state;
///       rt::collective::elastic(state, [&] {
///         while (state.step < steps) {
///           take_step(state);
///           rt::collective::commit();
///         }
///       });
///       return state.loss;
///     }
///     rt::Ref<double> loss = rt::collective::run_elastic<train>({.least = 2, .most = 4}, {.cpus = 1});
#pragma once

#include <functional>
#include <rt/collective/calls.hpp>
#include <rt/rt.hpp>

namespace rt::collective {
namespace detail {

/// Unwinds the body of `elastic`. It is no std::exception, so that the body's own handlers let it pass.
struct Regroup {};

/// The committed state of the `elastic` call in progress.
class Commits {
 public:
  using Handle = rt::detail::Handle;

  Commits(std::function<Handle()> save, std::function<void(const Handle&)> restore)
      : save_(std::move(save)), restore_(std::move(restore)), last_(save_()) {
    if (current != nullptr) throw InvalidArgument("calls of rt::collective::elastic cannot be nested");
    current = this;
  }
  Commits(const Commits&) = delete;
  ~Commits() { current = nullptr; }

  void commit() {
    last_ = save_();
    ++count_;
    // The first after going back may only repeat the one that it went back to.
    if (++since_regroup_ > 1) failures_ = 0;
    int has_newcomers = 0;
    if (rank() == 0) check(library().has_newcomers(&has_newcomers));
    if (allreduce(has_newcomers, Op::max) != 0) throw Regroup{};
  }

  /// Forms the group anew, and gives every member the latest state that any has. False if the others have
  /// finished.
  bool regroup() {
    since_regroup_ = 0;
    while (true) {
      int32_t source = 0;
      check(library().regroup(count_, &source));
      if (source < 0) return false;
      try {
        share_from(source);
        return true;
      } catch (const CollectiveError&) {
        if (!may_try_again()) throw;
      } catch (const ObjectLost&) {
        if (!may_try_again()) throw;
      }
    }
  }

  /// Every member may die between two commits, but a failure that keeps coming back is the program's own.
  bool may_try_again() { return ++failures_ <= size() + 2; }

  static inline Commits* current = nullptr;

 private:
  void share_from(int source) {
    struct {
      rt_id id;
      uint64_t count;
    } latest{rt_ref_id(last_.get()), count_};
    broadcast({&latest, 1}, source);
    restore_(Handle(rt_ref_adopt(latest.id)));
    // Each keeps a copy on its own node, and the source its own until all have theirs.
    if (rank() != source) last_ = save_();
    count_ = latest.count;
    barrier();
  }

  std::function<Handle()> save_;
  std::function<void(const Handle&)> restore_;
  Handle last_;
  uint64_t count_ = 0;
  uint64_t since_regroup_ = 0;
  int failures_ = 0;
};

template <class State>
decltype(auto) snapshot(State& state) {
  if constexpr (rt::detail::Saves<State>) {
    return state.save();
  } else {
    return std::as_const(state);
  }
}

}  // namespace detail

/// Runs `body()`, and runs it again from the last committed `state` whenever members go or come. `state` is a
/// value that is the same in every member, or has `save()` and `restore(saved)`. It starts as rank 0's.
template <class State, class Body>
void elastic(State& state, Body body) {
  using rt::detail::Access;
  using Saved = decltype(rt::put(detail::snapshot(state)));
  const auto save = [&] { return rt::detail::Handle(Access::handle(rt::put(detail::snapshot(state)))); };
  const auto restore = [&](const rt::detail::Handle& handle) {
    auto saved = rt::get(Access::make<Saved>(rt::detail::Handle(handle)));
    if constexpr (rt::detail::Saves<State>) {
      state.restore(std::move(saved));
    } else {
      state = std::move(saved);
    }
  };
  detail::Commits commits(save, restore);
  while (commits.regroup()) {
    try {
      body();
      barrier();
      break;
    } catch (const detail::Regroup&) {
    } catch (const CollectiveError&) {
      if (!commits.may_try_again()) throw;
    }
  }
  detail::check(detail::library().finish());
}

/// Makes the present state the one to go back to, and lets waiting members in. Every member calls it, with no
/// call of its own still under way.
inline void commit() {
  if (detail::Commits::current == nullptr)
    throw InvalidArgument("rt::collective::commit can be called only inside rt::collective::elastic");
  detail::Commits::current->commit();
}

}  // namespace rt::collective
