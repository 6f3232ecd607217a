// A plain TLS stream of 1 GiB into fresh shared memory, and again into the same: the limit for moving an
// object. Usage: tls_stream send|receive HOST PORT CERTIFICATE KEY     The sender listens.
#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "../spin.hpp"

namespace {

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "error: cannot %s\n", what);
  std::exit(1);
}

int open_socket(bool sends, const char* host, int port) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {inet_addr(host)}};
  const auto* any = reinterpret_cast<const sockaddr*>(&address);
  const int fd = ::socket(AF_INET, SOCK_STREAM, 0);
  if (sends) {
    require(::bind(fd, any, sizeof address) == 0 && ::listen(fd, 1) == 0, "listen");
    return ::accept(fd, nullptr, nullptr);
  }
  for (int tries = 0; ::connect(fd, any, sizeof address) != 0; ::usleep(50'000))
    require(++tries < 600, "connect");
  return fd;
}

}  // namespace

int main(int, char** argv) {
  constexpr size_t size = size_t{1} << 30;
  const bool sends = std::string(argv[1]) == "send";
  auto* data =
      static_cast<char*>(::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (sends) std::memset(data, 1, size);

  SSL_CTX* context = SSL_CTX_new(TLS_method());
  require(SSL_CTX_use_certificate_file(context, argv[4], SSL_FILETYPE_PEM) == 1 &&
              SSL_CTX_use_PrivateKey_file(context, argv[5], SSL_FILETYPE_PEM) == 1,
          "read the key");
  SSL* link = SSL_new(context);
  SSL_set_fd(link, open_socket(sends, argv[2], std::stoi(argv[3])));
  require((sends ? SSL_accept(link) : SSL_connect(link)) == 1, "shake hands");

  for (const char* name : {"move_gib_per_s", "move_to_used_pages_gib_per_s"}) {
    const double start = now();
    for (size_t done = 0, count = 0; done < size; done += count) {
      const size_t piece = std::min<size_t>(size - done, 1 << 20);
      require((sends ? SSL_write_ex(link, data + done, piece, &count)
                     : SSL_read_ex(link, data + done, piece, &count)) == 1,
              "move data");
    }
    if (!sends) std::printf("%s %.4g\n", name, 1 / (now() - start));
  }
  // The sender must not close before all has been read.
  char last = 0;
  sends ? SSL_read(link, &last, 1) : SSL_write(link, &last, 1);
}
