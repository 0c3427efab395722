// Where C meets C++. Inside the library a failed call throws its Status, and Guard() catches it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <utility>

#include "ambit/c/base.h"
#include "ambit/status.h"

namespace ambit::c {

[[noreturn]] void Refuse(std::string_view field, std::string_view cause);
[[noreturn]] void RefuseKind(int32_t kind);

inline void Check(const Status& status) {
  if (!status.ok()) throw status;
}

template <typename T>
T Take(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

template <typename T>
T& Require(T* pointer, std::string_view name) {
  if (pointer == nullptr) Refuse(name, "is null");
  return *pointer;
}

// Blanks a result, so that it is blank if the call fails.
template <typename T>
T& Output(T* pointer, std::string_view name) {
  return Require(pointer, name) = T{};
}

// A negative timeout is none, and so is one that would overflow a clock.
inline std::chrono::milliseconds TimeoutOf(int64_t milliseconds) {
  constexpr std::chrono::milliseconds kForever = std::chrono::years(10);
  const std::chrono::milliseconds timeout(milliseconds);
  return milliseconds < 0 || timeout > kForever ? kForever : timeout;
}

// Records the exception in flight as this thread's last error.
ambit_code RecordError() noexcept;

// The body of every function that can fail.
template <typename Body>
ambit_code Guard(Body body) noexcept {
  try {
    body();
    return AMBIT_OK;
  } catch (...) {
    return RecordError();
  }
}

}  // namespace ambit::c
