#include "keepers.hpp"

namespace rt::boosting {

Launcher keeper() { return with({.retries = unlimited, .restarts = unlimited, .node = context().node}); }

Monitor Monitor::start() { return {keeper().spawn<detail::Mailbox>()}; }

Ref<std::vector<Report>> Monitor::take() const { return mailbox.call<&detail::Mailbox::take>(); }

}  // namespace rt::boosting
