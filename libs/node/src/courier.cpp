/// Delivers each letter once and in order, over links that break. A letter is kept until its receiver says
/// that it has acted on it, and all that are kept go out again on a new link.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "frame.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// With no acknowledgement for this long, a link is taken to be silently broken.
constexpr Duration acknowledgement_timeout = 3s;
constexpr Duration redial_delay = 100ms;
constexpr Duration report_out_of_reach_after = 10s;
constexpr size_t frame_bytes = limits::mib;
/// An acknowledgement waits this long for a letter to travel with. Most letters are answered sooner.
constexpr Duration acknowledgement_delay = 2ms;

/// Its views point into `body`. Letters have no spans, so any alignment will do.
letter::Letter read_letter(std::string_view body) {
  return ipc::Decoder(as_bytes(body)).read_value<letter::Letter>();
}

template <class T>
std::string write(State& state, const T& value) {
  state.scratch_encoder.clear();
  return std::string(as_text(state.scratch_encoder.add_value(value)));
}

void let_go(State& state, Peer::Mail& mail) {
  for (Object* object : mail.held) release(state, *object);
}

bool is_about_holds(std::string_view body) {
  constexpr size_t kinds = 3;
  static_assert(std::is_same_v<std::variant_alternative_t<kinds - 1, letter::Letter>, letter::Return>);
  return !body.empty() && static_cast<unsigned char>(body.front()) < kinds;
}

void restart_link(State& state, Peer& peer) {
  peer.in_transit = 0;
  peer.acknowledge_by = never;
  peer.owes_acknowledgement = true;
  state.cluster.to_flush.insert(peer.owner);
}

void on_acknowledged(State& state, Peer& peer, uint64_t processed) {
  if (processed <= peer.acknowledged) return;
  for (; peer.acknowledged < processed && !peer.outbox.empty();
       ++peer.acknowledged, peer.outbox.pop_front()) {
    let_go(state, peer.outbox.front());
    peer.outbox_bytes -= peer.outbox.front().body.size();
    if (peer.in_transit > 0) --peer.in_transit;
  }
  peer.acknowledge_by = peer.in_transit > 0 ? state.now + acknowledgement_timeout : never;
  peer.out_of_reach_since = never;
  peer.is_reported = false;
  if (peer.outbox.empty()) state.cluster.owing.erase(peer.owner);
}

void receive(State& state, Peer& from, const Envelope& envelope) {
  if (is_about_holds(envelope.body)) {
    handle_letter(state, from, read_letter(envelope.body));
    return static_cast<void>(from.inbox.emplace_back());
  }
  Peer::Mail& mail = from.inbox.emplace_back(Peer::Mail{std::string(envelope.body)});
  // The sender's own objects are safe at once: it hears of the borrowing before it hears that it may let go.
  for (const ObjectId id : envelope.ids)
    mail.held.push_back(state.owns(id) ? &hold(state, id) : &borrow(state, id, id.owner == from.owner));
}

bool read_from(State& state, Peer& from) {
  const auto is_confirmed = [](const Object* object) { return object->rare->borrowing == 0; };
  const uint64_t before = from.processed;
  while (!from.inbox.empty() && std::ranges::all_of(from.inbox.front().held, is_confirmed)) {
    Peer::Mail mail = std::move(from.inbox.front());
    from.inbox.pop_front();
    ++from.processed;
    try {
      if (!mail.body.empty()) handle_letter(state, from, read_letter(mail.body));
    } catch (const Failure&) {
      // Only another release or a forger writes one. Its link has been closed by now, or will be at its next.
      ++state.cluster.malformed_letters;
    }
    let_go(state, mail);
    propagate(state);
  }
  if (from.processed == before) return false;
  from.owes_acknowledgement = true;
  if (from.owner == state.config.owner) return true;
  state.cluster.to_acknowledge.insert(from.owner);
  state.cluster.acknowledge_at = std::min(state.cluster.acknowledge_at, state.now + acknowledgement_delay);
  return true;
}

void flush(State& state, Peer& peer) {
  while (peer.in_transit < peer.outbox.size() || peer.owes_acknowledgement) {
    const Config& self = state.config;
    Frame frame{self.cluster_id, self.owner,
                peer.owner,      self.name,
                self.address,    peer.acknowledged + peer.in_transit,
                peer.processed,  std::exchange(peer.asks_for_new_link, false)};
    for (size_t bytes = 0; peer.in_transit < peer.outbox.size() && bytes < frame_bytes; ++peer.in_transit) {
      const Peer::Mail& mail = peer.outbox[peer.in_transit];
      frame.letters.push_back({mail.ids, mail.body});
      bytes += mail.body.size();
    }
    // An acknowledgement lets the peer release what it sent, so it must not overtake this node's borrowings.
    if (peer.in_transit < peer.outbox.size()) frame.processed = 0;
    peer.owes_acknowledgement = peer.in_transit < peer.outbox.size();
    state.out.effects.emplace_back(SendFrame{peer.owner, peer.address, write(state, frame)});
  }
  if (peer.in_transit > 0 && peer.acknowledge_by == never)
    peer.acknowledge_by = state.now + acknowledgement_timeout;
}

void report_out_of_reach(State& state, Peer& peer) {
  if (peer.out_of_reach_since == never || state.now - peer.out_of_reach_since < report_out_of_reach_after)
    return;
  if (std::exchange(peer.is_reported, true)) return;
  for (auto& [id, job] : state.jobs) {
    if (job.home != peer.owner && !job.introduced.contains(peer.owner)) continue;
    notify(state, job,
           fmt::format("node {} has not reached node {} at {} for {}, and keeps trying: {}",
                       state.config.name, peer.title(), peer.address,
                       format_duration(report_out_of_reach_after), peer.link_trouble));
  }
}

}  // namespace

void post(State& state, Owner to, const letter::Letter& letter, const letter::Enclosures& enclosures) {
  if (Peer* peer = peer_of(state, to)) post(state, *peer, letter, enclosures);
}

void post(State& state, Peer& to, const letter::Letter& letter, const letter::Enclosures& enclosures) {
  if (is_dead(state, to.owner)) return;
  Peer::Mail mail{write(state, letter)};
  for (Object* object : enclosures) mail.ids.push_back(mail.held.emplace_back(&hold(*object))->id);
  if (to.owner == state.config.owner) {
    to.inbox.push_back(std::move(mail));
    state.cluster.with_mail.insert(to.owner);
    return;
  }
  to.outbox_bytes += mail.body.size();
  to.outbox.push_back(std::move(mail));
  state.cluster.to_flush.insert(to.owner);
  state.cluster.owing.insert(to.owner);
}

void on_frame(State& state, std::string_view bytes) {
  std::vector<std::byte> aligned;
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(ObjectId) != 0)
    aligned.assign(as_bytes(bytes).begin(), as_bytes(bytes).end());
  const auto frame = ipc::Decoder(aligned.empty() ? as_bytes(bytes) : Bytes(aligned)).read_value<Frame>();
  // One for an earlier life of this node, or from another cluster's, is fenced.
  if (frame.cluster_id != state.config.cluster_id || frame.to != state.config.owner ||
      frame.from == state.config.owner)
    return;
  Peer* from = peer_of(
      state, control::talk::Place{frame.from, true, std::string(frame.name), std::string(frame.address)});
  if (from == nullptr) return;
  if (state.is_alone()) state.cluster.live_nodes = 2;
  if (frame.asks_for_new_link) {
    state.out.effects.emplace_back(DropLink{from->owner});
    restart_link(state, *from);
  }
  const uint64_t received = from->processed + from->inbox.size();
  if (frame.first > received) return;
  for (size_t i = received - frame.first; i < frame.letters.size(); ++i)
    receive(state, *from, frame.letters[i]);
  on_acknowledged(state, *from, frame.processed);
  if (!from->inbox.empty()) state.cluster.with_mail.insert(from->owner);
  if (frame.first < received && !frame.letters.empty()) {
    from->owes_acknowledgement = true;
    state.cluster.to_flush.insert(from->owner);
  }
}

bool read_mail(State& state) {
  bool has_read = false;
  for (const Owner owner : std::vector(state.cluster.with_mail.begin(), state.cluster.with_mail.end())) {
    Peer& from = state.cluster.peers.at(owner);
    has_read |= read_from(state, from);
    if (from.inbox.empty()) state.cluster.with_mail.erase(owner);
  }
  return has_read;
}

void send_frames(State& state) {
  if (state.cluster.acknowledge_at <= state.now) {
    state.cluster.acknowledge_at = never;
    for (const Owner owner : std::exchange(state.cluster.to_acknowledge, {})) {
      if (state.cluster.peers.contains(owner)) state.cluster.to_flush.insert(owner);
    }
  }
  std::erase_if(state.cluster.to_flush, [&](Owner owner) {
    Peer& peer = state.cluster.peers.at(owner);
    if (peer.address.empty() || state.now < peer.quiet_until) return false;
    flush(state, peer);
    return true;
  });
}

void on_link_lost(State& state, Peer& peer, const std::string& cause) {
  peer.link_trouble = cause;
  peer.quiet_until = state.now + redial_delay;
  if (!peer.outbox.empty()) peer.out_of_reach_since = std::min(peer.out_of_reach_since, state.now);
  // With nothing of its own to send it does not dial again: a peer that lacks an acknowledgement asks for it.
  const bool has_letters = !peer.outbox.empty();
  if (has_letters) restart_link(state, peer);
}

bool sweep_links(State& state) {
  for (const Owner owner : state.cluster.owing) {
    Peer& peer = state.cluster.peers.at(owner);
    if (peer.acknowledge_by <= state.now) {
      state.out.effects.emplace_back(DropLink{owner});
      on_link_lost(state, peer, "it does not answer");
      peer.quiet_until = state.now;
      peer.asks_for_new_link = true;
    }
    report_out_of_reach(state, peer);
  }
  return !state.cluster.owing.empty() || !state.cluster.to_flush.empty();
}

}  // namespace rt::node
