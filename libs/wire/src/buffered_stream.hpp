#pragma once

#include <kj/async-io.h>

namespace rt::wire {

/// For use under TLS, which in KJ makes a system call for every 8 KiB. It reads ahead, and holds writes until
/// the loop has nothing else to do. A write's failure reaches the next one.
kj::Own<kj::AsyncIoStream> buffered(kj::Own<kj::AsyncIoStream> stream);

/// Reads `first` again before all else.
kj::Own<kj::AsyncIoStream> with_first_byte(kj::Own<kj::AsyncIoStream> stream, kj::byte first);

}  // namespace rt::wire
