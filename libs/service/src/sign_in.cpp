#include "service/sign_in.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/failure.hpp"
#include "base/files.hpp"

namespace rt::service {
namespace {

namespace fs = std::filesystem;

constexpr size_t ticket_digits = 32;

fs::path ticket_folder(const Home& home) { return home.scratch_folder() + "/tickets"; }

bool is_fresh(const fs::path& ticket) {
  std::error_code missing;
  const fs::file_time_type made = fs::last_write_time(ticket, missing);
  return !missing && fs::file_time_type::clock::now() - made < ticket_lifetime;
}

void remove_stale_tickets(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!is_fresh(entry)) fs::remove(entry, ignored);
  }
}

}  // namespace

std::string make_sign_in_path(const Home& home) {
  const fs::path folder = ticket_folder(home);
  std::error_code reported_below;
  fs::create_directory(folder, reported_below);
  remove_stale_tickets(folder);
  std::array<uint64_t, 2> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0) fail_with_errno("cannot get random bits");
  const std::string ticket = fmt::format("{:016x}{:016x}", bits[0], bits[1]);
  if (!Fd(::open((folder / ticket).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
    fail_with_errno("cannot make a link to the dashboard in " + folder.string());
  return "/sign-in/" + ticket;
}

bool spend_ticket(const Home& home, const std::string& ticket) {
  if (ticket.size() != ticket_digits || ticket.find_first_not_of("0123456789abcdef") != std::string::npos)
    return false;
  const fs::path file = ticket_folder(home) / ticket;
  return is_fresh(file) && ::unlink(file.c_str()) == 0;
}

}  // namespace rt::service
