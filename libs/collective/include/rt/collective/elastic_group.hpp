/// Starting an elastic group, and getting its one result. elastic.hpp is the members' side.
#pragma once

#include <rt/collective/request.hpp>
#include <rt/rt.hpp>

namespace rt {

/// The actor that `run_elastic` starts. Its name is in logs and errors.
template <auto Function>
class Elastic {
 public:
  using Result = typename detail::OutcomeOf<Function>::Type;

  template <class... Arguments>
  explicit Elastic(Arguments... arguments) : arguments_(std::move(arguments)...) {}

  Result run() {
    const auto await_last_word = [] {
      collective::detail::check(collective::detail::library().await_last_word());
    };
    if constexpr (std::is_void_v<Result>) {
      std::apply(Function, std::move(arguments_));
      await_last_word();
    } else {
      Result result = std::apply(Function, std::move(arguments_));
      await_last_word();
      return result;
    }
  }

 private:
  decltype(detail::read_arguments(typename detail::Signature<Function>::Parameters{}, rt_call{})) arguments_;
};

}  // namespace rt

namespace rt::collective {

struct Size {
  /// These start all or none, and the group waits whenever it has fewer.
  int least = 1;
  /// The rest start whenever there is room.
  int most = 1;
};

namespace detail {

/// A task, which ends the group once it has an outcome.
template <class Member>
typename Member::Result oversee(const Group<Member>& group, size_t least) {
  struct Ending {
    const Group<Member>& group;
    ~Ending() { rt::kill(group); }
  } const ending{group};
  auto running = group.template call<&Member::run>();
  while (true) {
    auto [ready, pending] = rt::wait(running);
    running = std::move(pending);
    try {
      return rt::get(ready.front());
    } catch (const ActorDied&) {
      if (running.size() < least) throw;
    }
  }
}

}  // namespace detail

/// Runs `Function(arguments...)` in every member of a new elastic group, and gives rank 0's result. Each has
/// the resources of `options`, and 3 `restarts` unless set. An exception in any ends all.
template <auto Function, class... Arguments>
rt::detail::ResultRef<Function> run_elastic(Size size, Options options, Arguments&&... arguments) {
  if constexpr (rt::detail::check_task<Function>() && rt::detail::accepts<Function, Arguments...>) {
    using Member = Elastic<Function>;
    using Parameters = typename rt::detail::Signature<Function>::Parameters;
    if (size.least < 1 || size.least > size.most) {
      throw InvalidArgument("an elastic group needs 1 <= least <= most, and these are " +
                            std::to_string(size.least) + " and " + std::to_string(size.most));
    }
    options.restarts = options.restarts.value_or(3);
    options.retries = unlimited;
    rt::detail::PlainOptions plain(options, 0);
    plain.least_members = size.least;
    std::vector<rt_ref*> refs(std::min(size.most, 1 << 20));
    const auto send = [&](rt_source source) {
      return rt_spawn(rt::detail::Constructor<Member, Parameters>::function, &plain, source, size.most,
                      RT_SPAWN_GROUP | RT_SPAWN_KEEPS_ARGUMENTS, refs.data());
    };
    rt::detail::send_arguments(Parameters{}, send, std::forward<Arguments>(arguments)...);
    std::vector<Actor<Member>> members;
    members.reserve(refs.size());
    for (rt_ref* ref : refs)
      members.push_back(rt::detail::Access::make<Actor<Member>>(rt::detail::Handle(ref)));
    // Beside the caller, since the members end with that node anyway.
    return rt::with({.name = "elastic group", .cpus = 0, .retries = 0, .node = rt::context().node})
        .remote<detail::oversee<Member>>(Group<Member>(std::move(members)), static_cast<size_t>(size.least));
  } else {
    return {};
  }
}

}  // namespace rt::collective
