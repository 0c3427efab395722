// The record of an outage's writes that the server would have refused.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "ambit/point.h"
#include "core/base/checks.h"

namespace ambit::internal {

using Names = absl::flat_hash_set<std::string>;

// The messages for Reply::left_out().
class LeftOut {
 public:
  static constexpr size_t kMostMessages = 1000;

  void Add(std::string message) {
    messages_.insert(messages_.size() < kMostMessages ? std::move(message) : "and others");
  }
  // `kind` is "body" or "track".
  void AddUnknown(const char* kind, std::string_view name, EntityId id) {
    Add(absl::StrCat(kind, ": there is no ", kind, " named ", core::QuotedName(name), " (id ", id,
                     ")"));
  }

  const std::set<std::string>& messages() const { return messages_; }

 private:
  std::set<std::string> messages_;
};

// Uses of names that the writer has not defined. Only the server knows whether another has.
class ForeignNames {
 public:
  // How many such names are kept for one entity, of which the last that exists counts.
  static constexpr size_t kMostPerEntity = 8;

  void Add(const std::string& name, EntityId id) {
    if (users_.size() > LeftOut::kMostMessages && !users_.contains(name)) return;
    std::set<EntityId>& ids = users_[name];
    if (ids.size() <= LeftOut::kMostMessages) ids.insert(id);
  }

  // Reports the uses of those that are not `defined`. Returns whether there are any.
  bool ReportUnknown(const char* kind, const Names& defined, LeftOut& left_out) const {
    bool any = false;
    for (const auto& [name, ids] : users_) {
      if (defined.contains(name)) continue;
      for (const EntityId id : ids) left_out.AddUnknown(kind, name, id);
      any = true;
    }
    return any;
  }

 private:
  std::map<std::string, std::set<EntityId>> users_;
};

}  // namespace ambit::internal
