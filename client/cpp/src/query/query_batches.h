#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/schema/query.h"

namespace ambit::internal {

// Gathers a tick's queries of one question that differ only in their columns, so that they can be
// sent as one template. Reusing the object reuses its memory.
class QueryBatches {
 public:
  class Batch {
   public:
    // The index, among the tick's queries, of the one that began the batch.
    size_t first() const { return first_; }
    // By question.
    std::span<const uint32_t> tickets() const { return tickets_; }
    // Requires more than one question.
    void MakeTemplate(core::Query& query) const;

   private:
    friend class QueryBatches;

    size_t first_ = 0;
    std::string form_;
    std::string rows_;  // For each question, the bytes of its columns.
    std::vector<uint32_t> tickets_;
    core::Query model_;  // One of the questions, once there are two.
  };

  // Returns whether the query has joined a batch. If not, it must become the tick's query `index`.
  bool Add(const core::Query& query, size_t index, uint32_t ticket);
  void Clear() { used_ = 0; }

  // In order of their first queries.
  std::span<const Batch> all() const { return std::span(batches_).first(used_); }

 private:
  std::vector<Batch> batches_;
  size_t used_ = 0;
};

}  // namespace ambit::internal
