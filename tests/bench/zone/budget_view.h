#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "tests/bench/zone/ground_grid.h"

namespace ambit::bench {

// The grid's views with a cap and a budget. Each tick's members lie end to end, in the views'
// order. It keeps no count of crowded ticks, since a zone never has 16 in a row.
class BudgetViews {
 public:
  void BeginTick(size_t serials) {
    std::swap(before_, now_);
    now_.ends.assign(1, 0);
    places_.resize(serials);
  }

  // `view` is its place among the last tick's views, or beyond them if it is new.
  void Update(size_t view, const GroundGrid& grid, const Vec3 center, HitWriter& events,
              HitWriter& due) {
    static constexpr std::array kRadii = {kViewRadius, kViewRadius + kLeaveMargin};
    const std::span<const Member> before = Before(view);
    uint8_t* const places = places_.data();
    for (size_t i = 0; i < before.size(); ++i) places[before[i].serial] = i + 1;

    found_.resize(places_.size() + 1);
    const Item** end = found_.data();
    grid.Search(center, kRadii[1], [&](const Item& item) {
      *end = &item;
      end += Reaches(center, kRadii[places[item.serial] != 0 ? 1 : 0], item) ? 1 : 0;
    });
    const std::span<const Item* const> found(found_.data(), end);
    Measure(center, found);

    const size_t first = now_.ends.back();
    if (now_.members.size() <= first + kViewCap) now_.members.resize(2 * (first + kViewCap));
    Member* const members = &now_.members[first];
    size_t stayed = 0;
    const std::span<const uint32_t> kept = Cap(found);
    for (size_t i = 0; i < kept.size(); ++i) {
      const uint32_t serial = found[kept[i]]->serial;
      const uint8_t place = std::exchange(places[serial], 0);
      events.AddIf(place == 0, EventCode(serial, true));
      stayed += place != 0 ? 1 : 0;
      const double score = place == 0 ? -0.0 : before[place - 1].score;
      members[i] = {score + std::copysign(1 / (1 + distances_[kept[i]]), score), serial};
    }
    now_.ends.push_back(first + kept.size());
    for (size_t i = 0; stayed != before.size() && i < before.size(); ++i) {
      events.AddIf(std::exchange(places[before[i].serial], 0) != 0,
                   EventCode(before[i].serial, false));
    }

    const auto key_of = [&](size_t i) { return ~std::bit_cast<uint64_t>(members[i].score); };
    const auto serial_of = [&](size_t i) { return members[i].serial; };
    for (const uint32_t i : Least(kept.size(), kViewBudget, key_of, serial_of)) {
      members[i].score = 0;
      due.AddIf(true, members[i].serial);
    }
  }

  void End(size_t view, HitWriter& events) const {
    for (const Member& member : Before(view)) events.AddIf(true, EventCode(member.serial, false));
  }

 private:
  struct Member {
    double score;  // Negated while it is new.
    uint32_t serial;
  };
  struct Lists {
    std::vector<Member> members;
    std::vector<size_t> ends = {0};
  };

  std::span<const Member> Before(size_t view) const {
    if (view + 1 >= before_.ends.size()) return {};
    return {&before_.members[before_.ends[view]], before_.ends[view + 1] - before_.ends[view]};
  }

  void Measure(const Vec3& center, std::span<const Item* const> found) {
    distances_.resize(std::max(distances_.size(), found.size()));
    for (size_t i = 0; i < found.size(); ++i) {
      const auto gap = [&](int axis) {
        return Square(double{found[i]->position[axis]} - center[axis]);
      };
      distances_[i] = std::max(0.0, std::sqrt(gap(0) + gap(1) + gap(2)) - found[i]->radius);
    }
  }

  std::span<const uint32_t> Cap(std::span<const Item* const> found) {
    const auto key_of = [&](size_t i) {
      const double key = distances_[i] - (places_[found[i]->serial] != 0 ? kLeaveMargin : 0);
      const auto bits = std::bit_cast<uint64_t>(key);
      return key < 0 ? ~bits : bits | 1ULL << 63;
    };
    return Least(found.size(), kViewCap, key_of, [&](size_t i) { return found[i]->serial; });
  }

  // The indexes of the `count` least of `size` keys, ties by id. Counting how many are below each,
  // which the compiler vectorises, is quicker at these sizes than std::nth_element.
  std::span<const uint32_t> Least(size_t size, size_t count, auto key_of, auto serial_of) {
    picked_.resize(std::max(picked_.size(), size + 1));
    if (size <= count) {
      std::iota(picked_.begin(), picked_.begin() + size, 0);
      return {picked_.data(), size};
    }
    constexpr size_t kBlock = 16;
    halves_.resize(std::max(halves_.size(), size + kBlock));
    int32_t* const halves = halves_.data();
    for (size_t i = 0; i < size; ++i) halves[i] = static_cast<int32_t>(key_of(i) >> 32 ^ 1U << 31);
    uint32_t* end = picked_.data();
    for (size_t first = 0; first < size; first += kBlock) {
      using Block [[gnu::vector_size(32), gnu::aligned(4)]] = int32_t;
      const Block* const own = reinterpret_cast<const Block*>(halves + first);
      Block below[2] = {};
      for (size_t j = 0; j < size; ++j) {
        below[0] -= halves[j] < own[0];
        below[1] -= halves[j] < own[1];
      }
      for (size_t i = first; i < std::min(first + kBlock, size); ++i) {
        *end = i;
        end += std::cmp_less(below[i / 8 % 2][i % 8], count) ? 1 : 0;
      }
    }
    std::ranges::nth_element(picked_.data(), picked_.data() + count, end, {}, [&](uint32_t i) {
      return std::pair(key_of(i), Item{.serial = serial_of(i)}.id());
    });
    return {picked_.data(), count};
  }

  Lists before_;
  Lists now_;
  std::vector<uint8_t>
      places_;  // By serial number: one more than its place among the members, or 0.
  std::vector<const Item*> found_;
  std::vector<double> distances_;
  std::vector<int32_t> halves_;
  std::vector<uint32_t> picked_;
};

}  // namespace ambit::bench
