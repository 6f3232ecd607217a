#include "support/libtorch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace rt::cli {

bool includes_libtorch(const std::string& source) {
  // Reading a pipe here would leave the compiler nothing.
  std::error_code unused;
  if (!std::filesystem::is_regular_file(source, unused)) return false;
  return std::ranges::any_of(split(try_read_file(source).value_or(""), '\n'), [](std::string line) {
    std::erase_if(line, [](char each) { return each == ' ' || each == '\t'; });
    return line.starts_with("#include") &&
           (line.find("rt/torch.hpp") == 9 || line.find("rt/federated/torch.hpp") == 9);
  });
}

std::vector<std::string> libtorch_flags() {
  const char* chosen = std::getenv("RT_TORCH_DIR");
  const std::string folder =
      std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : RT_TORCH_DIR);
  const std::string headers = folder + "/include/torch/csrc/api/include";
  if (!std::filesystem::exists(headers)) {
    throw Failure(
        fmt::format("<rt/torch.hpp> needs libtorch, and there is none in {}\n"
                    "  install libtorch-dev and libopenblas0-openmp, or set RT_TORCH_DIR to the folder "
                    "with its include/ and lib/",
                    folder));
  }
  std::vector<std::string> flags{"-isystem" + headers};
  // Naming the compiler's own folder would put it before the standard library's.
  if (!std::filesystem::equivalent(folder, "/usr"))
    flags.insert(flags.end(),
                 {"-isystem" + folder + "/include", "-L" + folder + "/lib", "-Wl,-rpath," + folder + "/lib"});
  flags.insert(flags.end(), {"-ltorch_cpu", "-lc10"});
  // Nothing calls it by name: loading it registers its kernels.
  if (std::filesystem::exists(folder + "/lib/libtorch_cuda.so"))
    flags.emplace_back("-Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state");
  return flags;
}

}  // namespace rt::cli
