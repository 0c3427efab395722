#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ambit::test {

// A new directory, removed with its contents on destruction. Failures throw.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // The path of a file in the directory, which need not exist.
  std::string File(std::string_view name) const { return path_ / name; }

  // Writes a file, and returns its path.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

// Throws if the file cannot be opened.
std::string ReadFile(const std::filesystem::path& path);

}  // namespace ambit::test
