#include "gzip.hpp"

#include <rt/table/csv.hpp>
#include <table/read_file.hpp>
#include <table/shared_library.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

namespace rt::table::internal {
namespace {

struct Zlib {
  SharedLibrary<Error> library{"libz.so.1", "install zlib, or unpack the file first"};
  decltype(inflateInit2_)* start = library.find<decltype(inflateInit2_)>("inflateInit2_");
  decltype(inflate)* step = library.find<decltype(inflate)>("inflate");
  decltype(inflateReset)* restart = library.find<decltype(inflateReset)>("inflateReset");
  decltype(inflateEnd)* end = library.find<decltype(inflateEnd)>("inflateEnd");
};

}  // namespace

std::string gunzip(std::string_view bytes, std::string_view source) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  constexpr std::size_t step_bytes = 1 << 18;
  static const Zlib zlib;
  z_stream stream{};
  if (zlib.start(&stream, gzip_window, ZLIB_VERSION, sizeof stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(zlib.end)> cleanup(&stream, zlib.end);

  std::string text;
  const std::unique_ptr<char[]> buffer(new char[step_bytes]);
  for (;;) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = std::min(bytes.size(), step_bytes);
    stream.next_out = reinterpret_cast<Bytef*>(buffer.get());
    stream.avail_out = step_bytes;
    const int status = zlib.step(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(cat({source, " is compressed with gzip, but is ",
                       status == Z_BUF_ERROR ? "cut short" : "damaged", "; copy it again"}));
    }
    bytes.remove_prefix(reinterpret_cast<const char*>(stream.next_in) - bytes.data());
    const std::size_t gained = step_bytes - stream.avail_out;
    check_input_size(source, text.size() + gained);
    text.append(buffer.get(), gained);
    if (status != Z_STREAM_END) continue;
    // Files that were joined are one stream after another, and a tape pads the last with zeros.
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return text;
    zlib.restart(&stream);
  }
}

}  // namespace rt::table::internal
