#pragma once

#include <cstdint>

#include "core/region/program.h"
#include "core/world/scene.h"

namespace ambit::core {

struct Question {
  uint32_t index;  // Within its template.
  Slot anchor;     // kNone if it has none.
};

inline void BindQuestion(const Scene& scene, Question question, Program& program) {
  if (question.anchor == kNone) return program.Bind(question.index, nullptr);
  const Solid anchor = scene.SolidAt(question.anchor);
  program.Bind(question.index, &anchor);
}

}  // namespace ambit::core
