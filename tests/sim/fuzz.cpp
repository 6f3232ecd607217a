#include "fuzz.hpp"

#include <algorithm>

#include "run.hpp"

namespace rt::sim {
namespace {

namespace talk = control::talk;

/// `other` is an earlier message, whose ids and counts are plausible here too.
std::string mutated(std::string bytes, const std::string& other, Random& random) {
  for (int edits = random.one_of({0, 1, 1, 1, 2, 4}); edits > 0 && !bytes.empty(); --edits) {
    const size_t at = random.below(bytes.size());
    const size_t width = std::min<size_t>(random.one_of({1, 4, 8, 16}), bytes.size() - at);
    switch (random.below(8)) {
      case 0: bytes.resize(at); break;
      case 1: bytes.insert(at, width, static_cast<char>(random.next())); break;
      case 2: bytes.replace(at, width, width, random.one_of({'\0', '\x7f', '\x80', '\xff'})); break;
      case 3: bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8))); break;
      case 4: bytes[at] = static_cast<char>(random.below(32)); break;
      case 5: bytes.replace(at, width, other.substr(std::min(at, other.size()), width)); break;
      default: bytes[at] = static_cast<char>(bytes[at] + random.one_of({-1, 1})); break;
    }
  }
  return bytes;
}

/// What decodes must encode again, and then decode to the same.
template <class T>
void try_decoding(const std::string& bytes) {
  std::string again;
  try {
    again = ipc::to_bytes(ipc::from_bytes<T>(bytes));
  } catch (const Failure&) {
    return;
  }
  require(ipc::to_bytes(ipc::from_bytes<T>(again)) == again, "fuzz",
          "a message changes each time that it is read");
}

class Fuzzer {
 public:
  Fuzzer(World& world, FuzzCounts& counts)
      : world_(world),
        counts_(counts),
        random_(blend(world.scenario.seed, 3)),
        rate_(random_.one_of({4, 20, 60})) {}

  void operator()(Host& host, Channel channel, WorkerId worker, std::string_view original) {
    std::vector<std::string>& earlier = earlier_[static_cast<size_t>(channel)];
    earlier.emplace_back(original);
    if (channel == Channel::question || channel == Channel::answer) {
      const std::string bytes = mutated(earlier.back(), random_.pick(earlier), random_);
      ++counts_.control_messages;
      return channel == Channel::question ? try_decoding<talk::Question>(bytes)
                                          : try_decoding<talk::Answer>(bytes);
    }
    if (channel != target_ || !random_.percent(rate_)) return;
    const std::string& source = random_.percent(80) ? earlier.back() : random_.pick(earlier);
    const std::string bytes = mutated(source, random_.pick(earlier), random_);
    // Of the exact size, so that a sanitizer sees a read past the end.
    const Message exact(as_bytes(bytes).begin(), as_bytes(bytes).end());
    world_.timeline.note("FUZZ {} gets {} damaged bytes from w{}", host.owner(), bytes.size(),
                         number(worker));
    ++(channel == Channel::ring ? counts_.ring_messages : counts_.frames);
    host.tell([&](node::Node& node, Instant now) {
      channel == Channel::ring ? node.on_message(now, worker, exact)
                               : void(node.on_frame(now, as_text(exact)));
    });
  }

 private:
  World& world_;
  FuzzCounts& counts_;
  Random random_;
  uint64_t rate_;
  /// One a seed, since a run ends at the first broken promise and damage on a ring brings that soonest.
  Channel target_ = random_.percent(60) ? Channel::link : Channel::ring;
  std::array<std::vector<std::string>, 4> earlier_;
};

}  // namespace

void fuzz(uint64_t seed, FuzzCounts& counts, bool prints) {
  Scenario scenario = scenario_of(seed);
  scenario.patience = 5s;
  World world(std::move(scenario), prints);
  world.eavesdrop = Fuzzer(world, counts);
  const std::optional<Violation> violation = run(world).violation;
  const bool is_fatal = violation && (violation->check == "fuzz" || violation->check == "exception" ||
                                      violation->check == "audit" || violation->check == "bounds" ||
                                      violation->check == "spin");
  if (is_fatal) throw Violation(*violation);
}

}  // namespace rt::sim
