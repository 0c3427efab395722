// Passing errors up.
#pragma once

#include <utility>

#include "absl/status/statusor.h"
#include "core/base/checks.h"

// Gives `target`, which may be a declaration, the value of an absl::StatusOr, or returns its error.
#define AMBIT_ASSIGN_OR_RETURN(target, ...) \
  AMBIT_ASSIGN_THROUGH(AMBIT_NAME_OF_LINE(__LINE__), target, __VA_ARGS__)
#define AMBIT_ASSIGN_THROUGH(result, target, ...) \
  auto result = (__VA_ARGS__);                    \
  if (!result.ok()) return result.status();       \
  target = *std::move(result)
#define AMBIT_NAME_OF_LINE(line) AMBIT_PASTE(ambit_result_, line)
#define AMBIT_PASTE(a, b) a##b
