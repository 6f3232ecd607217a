// A libFuzzer target for the reader: see scripts/fuzz-tables. The last byte picks the options.
#include "../unit/table/check_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::uint8_t flags = data[size - 1] < 128 ? 0 : data[size - 1];
  rt::table::test::check_input({reinterpret_cast<const char*>(data), size - 1},
                               rt::table::test::options_from(flags));
  return 0;
}
