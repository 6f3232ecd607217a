#include "support/library_file.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

/// This program's own header, which the linker provides.
extern "C" const Elf64_Ehdr __ehdr_start;

namespace rt::cli {
namespace {

constexpr std::string_view cut_short = "it is cut short";
constexpr std::string_view executable = "it is an executable, and a job is a shared library";

std::string architecture(const Elf64_Ehdr& header) {
  switch (header.e_machine) {
    case EM_X86_64: return "x86-64";
    case EM_AARCH64: return "AArch64";
    case EM_386: return "32-bit x86";
    case EM_ARM: return "32-bit ARM";
    case EM_PPC64: return "PowerPC";
    case EM_RISCV: return "RISC-V";
    default: return "another architecture";
  }
}

bool holds(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

template <class T>
T read_at(std::string_view bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// Why the bytes are no library for this machine, or nothing.
std::string flaw(std::string_view bytes) {
  if (bytes.empty()) return "it is empty";
  if (!bytes.starts_with(ELFMAG)) return "it is not a shared library (not an ELF file)";
  if (bytes.size() < sizeof(Elf64_Ehdr)) return std::string(cut_short);
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  const Elf64_Ehdr& own = __ehdr_start;
  if (header.e_machine != own.e_machine || header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS]) {
    return fmt::format("it was built for {}, and this machine is {}", architecture(header),
                       architecture(own));
  }
  if (header.e_type == ET_REL) return "it is an object file, and a job is a shared library";
  if (header.e_type == ET_EXEC) return std::string(executable);
  if (header.e_type != ET_DYN) return "it is not a shared library";
  if (!holds(bytes, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr))) return std::string(cut_short);
  for (size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = read_at<Elf64_Phdr>(bytes, header.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_INTERP) return std::string(executable);
    // The loader would map it all the same, and die of SIGBUS.
    if (segment.p_type == PT_LOAD && !holds(bytes, segment.p_offset, segment.p_filesz))
      return std::string(cut_short);
  }
  return "";
}

uint64_t readable_size(const std::string& path) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0 || ::access(path.c_str(), R_OK) != 0) {
    if (errno != ENOENT || path.starts_with('/') || std::getenv("RT_JOB") == nullptr)
      fail_with_errno("cannot read " + path);
    throw Failure(
        fmt::format("cannot read {}: the job's working folder has no such file\n"
                    "  `ray job submit --working-dir` leaves out what .gitignore names, such as *.so;\n"
                    "  run it with RAY_RUNTIME_ENV_IGNORE_GITIGNORE=1 to upload that too",
                    path));
  }
  if (!S_ISREG(info.st_mode)) {
    throw Failure(fmt::format("cannot read {}: it is {}", path,
                              S_ISDIR(info.st_mode) ? "a folder" : "not a regular file"));
  }
  return info.st_size;
}

}  // namespace

void expect_file(const std::string& path) { readable_size(path); }

std::string read_library(const std::string& path) {
  if (const uint64_t size = readable_size(path); size > limits::library_bytes) {
    throw Failure(fmt::format("cannot submit {}: it has {}, and a job's library may have {}\n  strip it",
                              path, format_bytes(size), format_bytes(limits::library_bytes)));
  }
  std::string bytes = read_file(path);
  if (const std::string cause = flaw(bytes); !cause.empty()) {
    throw Failure(
        fmt::format("cannot submit {}: {}\n  make the library with `rt build job.cpp`", path, cause));
  }
  return bytes;
}

}  // namespace rt::cli
