/// The tickets in the dashboard's one-time links.
///
/// A ticket is the random name of an empty file in the head's scratch folder, and removing the file spends
/// it. So it says nothing of the token, works once even if the dashboard restarts, and ends with the cluster.
#pragma once

#include <string>

#include "base/time.hpp"
#include "service/home.hpp"

namespace rt::service {

inline constexpr Duration ticket_lifetime = 1h;

/// "/sign-in/TICKET", with a new ticket. Throws a Failure if the file cannot be made.
std::string make_sign_in_path(const Home& home);

/// False if the ticket is unknown, spent or too old. It may be any text.
bool spend_ticket(const Home& home, const std::string& ticket);

}  // namespace rt::service
