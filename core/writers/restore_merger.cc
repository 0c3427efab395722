#include "core/writers/restore_merger.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/writers/records.h"

namespace ambit::core {
namespace {

using IdSet = absl::flat_hash_set<EntityId>;
using NameSet = absl::flat_hash_set<std::string>;

// How long after the world's patience a writer's loans are still taken.
constexpr std::chrono::seconds kTimeToMerge(60);
constexpr size_t kMostRowsWhileMerging = size_t{1} << 22;
constexpr size_t kMostRemovalsOtherwise = 65'536;

uint64_t ExistedAt(const RestoreMerger::Layers& layers) {
  uint64_t moment = 0;
  for (const RestoreMerger::Layer& layer : layers) {
    if (layer.fields.has(FieldSet::kExistence)) moment = std::max(moment, layer.moment);
  }
  return moment;
}

template <typename Map>
typename Map::mapped_type ValueOr(const Map& map, const typename Map::key_type& key,
                                  const typename Map::mapped_type& otherwise) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

// Makes row `at` of `out`, its last, a copy of a row of `column`. An empty column is all defaults.
template <typename T>
void AppendValue(const Field& field, const std::vector<T>& column, size_t row, size_t at,
                 int dimensions, std::vector<T>& out) {
  if (column.empty() && out.empty()) return;
  const size_t width = field.Width(dimensions);
  PadRows(field, at + 1, dimensions, out);
  if (!column.empty()) std::copy_n(&column[row * width], width, &out[at * width]);
}

std::vector<bool> RowsNotIn(const IdSet& unwanted, std::span<const EntityId> ids) {
  std::vector<bool> kept(ids.size());
  for (size_t row = 0; row < ids.size(); ++row) kept[row] = !unwanted.contains(ids[row]);
  return kept;
}

bool SameDefinition(const Snapshot& world, const BodyDefinition& body) {
  const Body& own = *world.FindBody(body.name);
  return std::ranges::equal(own.centers(), body.centers) &&
         std::ranges::equal(own.radii(), body.radii);
}

bool SameDefinition(const Snapshot& world, const TrackDefinition& track) {
  const TrackDefinition& own = world.tracks()[world.tracks().Find(track.name)].definition();
  bool same = true;
  ForEachField([&](const Field&, const auto& a, const auto& b) { same &= a == b; }, own, track);
  // A track cannot be given another parent.
  return same || own.parent != track.parent;
}

}  // namespace

// The work of one Merge().
class RestoreMerger::Merging {
 public:
  Merging(const RestoreMerger& merger, const Snapshot& world, const Writes& writes,
          const Recovery& recovery, const Restorer& restorer, const Custody& custody)
      : merger_(merger),
        world_(world),
        writes_(writes),
        recovery_(recovery),
        restorer_(restorer),
        custody_(custody),
        dimensions_(world.space().dimensions) {}

  Plan Run() {
    plan_.moment = restorer_.moment;
    IdSet& fresh = plan_.restored.fresh;
    fresh.insert(recovery_.new_ids.begin(), recovery_.new_ids.end());
    fresh.insert(writes_.removes.begin(), writes_.removes.end());
    ReadRemembered();
    FindContests();
    for (const auto& [id, contest] : contests_) Settle(id, contest);
    for (size_t row = 0; !kept_.empty() && row < writes_.upserts.ids.size(); ++row) {
      const EntityId id = writes_.upserts.ids[row];
      const auto owner = kept_.find(id);
      if (owner == kept_.end() || contests_.contains(id) || fresh.contains(id)) continue;
      plan_.restored.holders.push_back({id, {restorer_.writer, owner->second}});
    }
    if (!dropped_.empty() || !merged_.ids.empty() || !removes_.empty()) RewriteEntities();
    MergeDefinitions();
    return std::move(plan_);
  }

 private:
  static constexpr size_t kAbsent = SIZE_MAX;

  // An entity that has more than one source.
  struct Contest {
    size_t upsert = kAbsent;  // Its rows in the restore.
    size_t move = kAbsent;
    bool placed = false;
    Layers marks;
  };
  struct Source {
    const Upserts* entities;
    const Records* records;  // Null for the restore's own row.
    size_t row;
    Layers layers;
    FieldSet won = {};
  };
  using Sources = absl::InlinedVector<Source, 3>;

  void ReadRemembered() {
    if (restorer_.returning) {
      for (const EntityId id : custody_.ListTaken(restorer_.writer)) removed_[id] = kPresentMoment;
    }
    for (const Remembered& part : recovery_.remembered) {
      for (size_t i = 0; i < part.kept_ids.size(); ++i)
        kept_[part.kept_ids[i]] = part.kept_owners[i];
      knew_file_ |=
          std::ranges::count(part.kept_owners, Custody::kFile) > 0 || !part.tombstones.ids.empty();
      if (restorer_.returning) continue;
      const std::vector<EntityId>& lent = part.lent.entities.ids;
      for (size_t row = 0; row < lent.size(); ++row) loans_[lent[row]].push_back({&part.lent, row});
      for (const Tombstones* tombstones : {&part.lent_tombstones, &part.tombstones}) {
        for (size_t i = 0; i < tombstones->ids.size(); ++i) {
          uint64_t& moment = removed_[tombstones->ids[i]];
          moment = std::max(moment, tombstones->moments[i]);
        }
      }
    }
  }

  uint64_t RemovedAt(EntityId id) const {
    const uint64_t moment = std::max(ValueOr(removed_, id, 0), custody_.BuriedAt(id));
    if (restorer_.returning) return kept_.contains(id) ? kPresentMoment : moment;
    return std::max(moment, ValueOr(merger_.removed_, id, 0));
  }

  void FindContests() {
    const IdSet& fresh = plan_.restored.fresh;
    const std::vector<EntityId>& ids = writes_.upserts.ids;
    for (size_t i = 0; i < ids.size(); ++i) {
      const EntityId id = ids[i];
      const bool contested = world_.FindRow(id) != kNone || RemovedAt(id) > 0 ||
                             loans_.contains(id) || merger_.loans_.contains(id);
      if (contested && !fresh.contains(id)) contests_[id].upsert = i;
    }
    const auto add_present = [&](const auto& by_id) {
      for (const auto& [id, unused] : by_id) {
        if (world_.FindRow(id) != kNone && !fresh.contains(id)) contests_.try_emplace(id);
      }
    };
    add_present(loans_);
    if (!restorer_.returning) add_present(removed_);
    if (contests_.empty()) return;

    const auto with_contest = [this](EntityId id, auto use) {
      if (const auto found = contests_.find(id); found != contests_.end()) use(found->second);
    };
    const std::span<const EntityId> moved = writes_.moves.ids;
    for (size_t i = 0; i < moved.size(); ++i)
      with_contest(moved[i], [i](Contest& c) { c.move = i; });
    for (const Placings& placings : writes_.placings) {
      if (CountPlaces(placings.places) == 0) continue;
      for (const EntityId id : placings.ids) with_contest(id, [](Contest& c) { c.placed = true; });
    }
    for (const Remembered& part : recovery_.remembered) {
      const WriteMarks& marks = part.marks;
      for (size_t i = 0; i < marks.ids.size(); ++i) {
        with_contest(marks.ids[i],
                     [&](Contest& c) { c.marks.push_back({FieldsAt(marks, i), marks.moment}); });
      }
    }
  }

  void Settle(EntityId id, const Contest& contest) {
    const uint64_t removed_at = RemovedAt(id);
    const Row row = world_.FindRow(id);
    Custody::Holder holder = row == kNone ? Custody::Holder() : custody_.HolderOf(world_, row);
    Layers own;
    // A restore that is sent again replaces what it brought before.
    const bool resent = restorer_.returning && holder.owner == restorer_.writer;
    if (row != kNone && !resent)
      own = restorer_.returning ? Layers{{FieldSet::All(), kPresentMoment}}
                                : merger_.LayersOf(id, row);
    if (ExistedAt(own) < removed_at) own.clear();

    Layers brought;
    bool exists = false;
    if (contest.upsert != kAbsent) {
      brought = contest.marks;
      brought.push_back({FieldSet::All(), restorer_.moment});
      exists = ExistedAt(brought) >= removed_at;
      if (!exists) {
        brought.erase(
            std::ranges::remove_if(
                brought, [](const Layer& layer) { return layer.moment != kPresentMoment; })
                .begin(),
            brought.end());
      }
    }
    if (!exists && own.empty()) {
      if (contest.upsert != kAbsent) Drop(id, {});
      if (row != kNone) removes_.push_back(id);
      if (!brought.empty()) SetBacklogAside(contest, brought);
      return;
    }
    if (exists && (own.empty() || ExistedAt(brought) >= ExistedAt(own))) {
      holder = {restorer_.writer, ValueOr(kept_, id, restorer_.writer)};
    }

    // Ties go to the first, so the backlog wins over what is already of the present.
    Records present;
    Sources sources = {{&writes_.upserts, nullptr, contest.upsert, std::move(brought)},
                       {&present.entities, &present, 0, std::move(own)}};
    for (const Loans* loans : {&std::as_const(loans_), &merger_.loans_}) {
      for (const auto& [records, at] : ValueOr(*loans, id, {})) {
        const FieldSet fields = FieldsAt(*records, at).Without({FieldSet::kExistence});
        sources.push_back({&records->entities, records, at, {{fields, records->moment}}});
      }
    }
    Layers layers = Award(sources);
    const auto wins_all = [](const Source& each) {
      return FieldSet::All().Without(each.won).empty();
    };
    if (wins_all(sources[1])) {
      if (contest.upsert != kAbsent) Drop(id, {});
      if (holder.keeper == restorer_.writer) plan_.restored.amended.push_back(id);
      return;
    }
    if (holder.keeper != restorer_.writer || holder.owner != restorer_.writer) {
      plan_.restored.holders.emplace_back(id, holder);
    }
    if (wins_all(sources[0])) return;
    if (row != kNone) AppendRecord(world_, row, present);
    Combine(id, contest, sources);
    plan_.restored.amended.push_back(id);
    plan_.layers[id] = std::move(layers);
  }

  // The restorer's copy is void, but another writer may yet bring the entity that it wrote to.
  void SetBacklogAside(const Contest& contest, const Layers& backlog) {
    Records& aside = plan_.aside;
    const auto append = [&, at = aside.fields.size()](const Field& field, const auto& column,
                                                      auto& to) {
      AppendValue(field, column, contest.upsert, at, dimensions_, to);
    };
    ForEachField(append, writes_.upserts, aside.entities);
    FieldSet fields;
    for (const Layer& layer : backlog) fields.Add(layer.fields);
    AppendFields(fields.Without({FieldSet::kPlace}), aside);
    aside.moment = kPresentMoment;
  }

  // Gives each field to the source that has it latest, and returns the result's layers.
  static Layers Award(Sources& sources) {
    absl::InlinedVector<std::pair<const Layer*, Source*>, 4> all;
    for (Source& source : sources) {
      for (const Layer& layer : source.layers) all.emplace_back(&layer, &source);
    }
    std::ranges::sort(all, [](const auto& a, const auto& b) {
      return std::pair(b.first->moment, a.second) < std::pair(a.first->moment, b.second);
    });
    Layers layers;
    FieldSet taken;
    for (const auto& [layer, source] : all) {
      const FieldSet fields = layer->fields.Without(taken);
      if (fields.empty()) continue;
      taken.Add(fields);
      source->won.Add(fields);
      layers.push_back({fields, layer->moment});
    }
    return layers;
  }

  // Leaves the restore's rows of an entity out, but for the place and the trail that it has `won`.
  void Drop(EntityId id, FieldSet won) {
    dropped_.insert(id);
    if (!won.has(FieldSet::kPlace)) unplaced_.insert(id);
    if (!won.has(FieldSet::kGround)) untrailed_.insert(id);
  }

  static const Source& Winner(const Sources& sources, uint32_t bit) {
    return *std::ranges::find_if(sources, [bit](const Source& each) { return each.won.has(bit); });
  }

  double CenterOf(const Source& source, const Contest& contest, int axis) const {
    if (source.records != nullptr || contest.move == kAbsent) {
      return source.entities->positions[source.row * dimensions_ + axis];
    }
    return writes_.moves.WithPositions(
        [&](const auto& all) -> double { return all[contest.move * dimensions_ + axis]; });
  }

  void Combine(EntityId id, const Contest& contest, const Sources& sources) {
    if (contest.upsert != kAbsent) Drop(id, sources[0].won);
    const size_t at = merged_.ids.size();
    merged_.ids.push_back(id);
    const Source& ground = Winner(sources, FieldSet::kGround);
    for (int axis = 0; axis < dimensions_; ++axis) {
      const bool on_ground = std::ranges::count(world_.space().ground, axis) > 0;
      merged_.positions.push_back(
          CenterOf(on_ground ? ground : Winner(sources, FieldSet::kHeight), contest, axis));
    }
    uint64_t tags = 0;
    for (const Source& source : sources) {
      if (source.won.tags != 0 && !source.entities->tags.empty()) {
        tags |= source.entities->tags[source.row] & source.won.tags;
      }
    }
    merged_.tags.push_back(tags);
    for (const Source& source : sources) {
      const auto take = [&](const Field& field, const auto& column, auto& out) {
        if (!source.won.has(1U << field.number)) return;
        AppendValue(field, column, source.row, at, dimensions_, out);
      };
      take(schema::Upserts::kRadii, source.entities->radii, merged_.radii);
      ForEachField(take, source.entities->extras, merged_.extras);
    }
    std::vector<std::string>& bodies = merged_.extras.bodies;
    if (!bodies.empty() && world_.FindBody(bodies.back()) == nullptr &&
        std::ranges::count(writes_.bodies, bodies.back(), &BodyDefinition::name) == 0) {
      bodies.back().clear();
    }

    const Source& place = Winner(sources, FieldSet::kPlace);
    const bool driven =
        &ground == &sources[1] && std::ranges::any_of(ground.layers, [](const Layer& layer) {
          return layer.moment == kPresentMoment && layer.fields.has(FieldSet::kGround);
        });
    if (place.records != nullptr) Place(id, place, driven ? &ground : nullptr);
    // A place that the restore gives the entity also gives it its centre.
    const bool ends_placed =
        contest.upsert == kAbsent
            ? contest.placed
            : &place == &ground && ground.records == nullptr && contest.move == kAbsent;
    if (ends_placed) return;
    moved_.ids.push_back(id);
    moved_.positions.insert(moved_.positions.end(), merged_.positions.end() - dimensions_,
                            merged_.positions.end());
  }

  // `driven` is the world's own record, if the vehicle has moved since `place`.
  void Place(EntityId id, const Source& place, const Source* driven) {
    const Records& records = *place.records;
    if (records.tracks.empty() || records.tracks[place.row].empty()) return;
    std::string track = records.tracks[place.row];
    const TrackSet& tracks = world_.tracks();
    const TrackId known = tracks.Find(track);
    if (known == kNoTrackId &&
        std::ranges::count(writes_.tracks, track, &TrackDefinition::name) == 0) {
      return;
    }
    double along = records.alongs[place.row];
    double offset = records.offsets[place.row];
    const auto start = merger_.starts_.find(id);
    if (driven != nullptr && start != merger_.starts_.end())
      plan_.starts[id] = driven == &place ? start->second : along;
    if (driven != nullptr && driven != &place && start != merger_.starts_.end() &&
        known != kNoTrackId && tracks[known].wraps() && !driven->records->tracks.empty() &&
        tracks.family(tracks.Find(driven->records->tracks[0])) == tracks.family(known)) {
      // It has counted its laps from an earlier start, and so is out by a whole number of them.
      const double lap = tracks[known].lap_length();
      along = driven->records->alongs[0] + std::round((along - start->second) / lap) * lap;
      offset = driven->records->offsets[0];
      track = driven->records->tracks[0];
    }
    Placings& placings = placings_[track];
    placings.track = track;
    placings.ids.push_back(id);
    placings.places.alongs.push_back(along);
    placings.places.offsets.push_back(offset);
  }

  Writes& Edit() { return plan_.writes ? *plan_.writes : plan_.writes.emplace(writes_); }

  // The combined rows go first, so that the backlog's writes to others' entities come after them.
  void RewriteEntities() {
    Writes& out = Edit();
    out.removes.insert(out.removes.end(), removes_.begin(), removes_.end());
    const auto keep_rows = [](const std::vector<bool>& kept, auto& table) {
      ForEachField([&](const Field& /*field*/, auto& column) { KeepRows(kept, column); }, table);
    };
    keep_rows(RowsNotIn(dropped_, out.upserts.ids), out.upserts);
    for (size_t row = 0; row < merged_.ids.size(); ++row) {
      const auto append = [&, at = out.upserts.ids.size()](const Field& field, const auto& column,
                                                           auto& to) {
        AppendValue(field, column, row, at, dimensions_, to);
      };
      ForEachField(append, merged_, out.upserts);
    }

    for (Placings& placings : out.placings) {
      const std::vector<bool> kept = RowsNotIn(unplaced_, placings.ids);
      keep_rows(kept, placings.places);
      KeepRows(kept, placings.laps);
      KeepRows(kept, placings.ids);
    }
    std::erase_if(out.placings, [](const Placings& placings) { return placings.ids.empty(); });
    for (auto& [track, placings] : placings_)
      out.placings.insert(out.placings.begin(), std::move(placings));
    std::erase_if(out.trails, [this](const Trail& trail) { return untrailed_.contains(trail.id); });
    std::erase_if(out.teleports, [this](EntityId id) { return untrailed_.contains(id); });

    const std::span<const EntityId> ids = writes_.moves.ids;
    writes_.moves.WithPositions([&](const auto& positions) {
      for (size_t i = 0; i < ids.size(); ++i) {
        if (dropped_.contains(ids[i])) continue;
        moved_.ids.push_back(ids[i]);
        const auto point = positions.subspan(i * dimensions_, dimensions_);
        moved_.positions.insert(moved_.positions.end(), point.begin(), point.end());
      }
    });
    out.moves = std::move(moved_);
  }

  // Returns which of the restore's definitions to apply. `needs(definition)` is told of each that
  // is.
  template <typename Definition>
  std::vector<bool> Choose(const std::vector<Definition>& definitions,
                           std::vector<std::string> WriteMarks::* marked, const Moments& known,
                           const NameSet& needed, Moments& moments, std::vector<std::string>& stale,
                           auto is_defined, auto needs) const {
    Moments later;
    for (const Remembered& part : recovery_.remembered) {
      for (const std::string& name : part.marks.*marked) {
        later[name] = std::max(later[name], part.marks.moment);
      }
    }
    std::vector<bool> chosen(definitions.size());
    // From the last, since a branch comes after the parent that it needs.
    for (size_t i = definitions.size(); i-- > 0;) {
      const std::string& name = definitions[i].name;
      const uint64_t moment =
          recovery_.keeps ? std::max(restorer_.moment, ValueOr(later, name, 0)) : kPresentMoment;
      const bool defined = is_defined(name);
      const bool wins =
          moment >= (defined ? ValueOr(known, name, kPresentMoment)
                             : std::max(ValueOr(known, name, 0), merger_.latest_restore_));
      const bool same =
          defined && moment != kPresentMoment && SameDefinition(world_, definitions[i]);
      chosen[i] = !same && (wins || (!defined && needed.contains(name)));
      if (wins || chosen[i]) moments[name] = moment;
      if (chosen[i]) needs(definitions[i]);
      if (!chosen[i] && !same) stale.push_back(name);
    }
    return chosen;
  }

  void MergeDefinitions() {
    NameSet bodies;
    NameSet tracks;
    const Writes& entities = plan_.writes ? *plan_.writes : writes_;
    bodies.insert(entities.upserts.extras.bodies.begin(), entities.upserts.extras.bodies.end());
    for (const Patch& patch : entities.patches) {
      bodies.insert(patch.extras.bodies.begin(), patch.extras.bodies.end());
    }
    for (const Placings& placings : entities.placings) tracks.insert(placings.track);

    const std::vector<bool> chosen_bodies = Choose(
        writes_.bodies, &WriteMarks::bodies, merger_.bodies_, bodies, plan_.bodies,
        plan_.restored.stale_bodies,
        [this](const std::string& name) { return world_.FindBody(name) != nullptr; },
        [](const BodyDefinition& /*body*/) {});
    const std::vector<bool> chosen_tracks = Choose(
        writes_.tracks, &WriteMarks::tracks, merger_.tracks_, tracks, plan_.tracks,
        plan_.restored.stale_tracks,
        [this](const std::string& name) { return world_.tracks().Find(name) != kNoTrackId; },
        [&tracks](const TrackDefinition& track) { tracks.insert(track.parent); });
    if (std::ranges::count(chosen_bodies, false) > 0) KeepRows(chosen_bodies, Edit().bodies);
    if (std::ranges::count(chosen_tracks, false) > 0) KeepRows(chosen_tracks, Edit().tracks);
    for (size_t i = 0; i < chosen_tracks.size(); ++i) {
      if (chosen_tracks[i]) plan_.track_indexes.push_back(i);
    }

    // A writer that keeps has every definition, so an earlier one that it lacks had been removed.
    if (!recovery_.keeps || restorer_.returning) return;
    for (const Remembered& part : recovery_.remembered) {
      bodies.insert(part.marks.bodies.begin(), part.marks.bodies.end());
      tracks.insert(part.marks.tracks.begin(), part.marks.tracks.end());
    }
    const auto was_removed = [this](uint64_t moment) {
      return moment < restorer_.moment && (moment > 0 || knew_file_);
    };
    for (const auto& [name, moment] : merger_.bodies_) {
      if (was_removed(moment) && !plan_.bodies.contains(name) && !bodies.contains(name) &&
          world_.FindBody(name) != nullptr && world_.extras().CountUsers(name) == 0) {
        Edit().remove_bodies.push_back(name);
      }
    }
    for (const auto& [name, moment] : merger_.tracks_) {
      const TrackId track = world_.tracks().Find(name);
      if (was_removed(moment) && !plan_.tracks.contains(name) && !tracks.contains(name) &&
          track != kNoTrackId && world_.vehicles().CountOn(track) == 0 &&
          world_.tracks().branches(track).empty()) {
        Edit().remove_tracks.push_back(name);
      }
    }
  }

  const RestoreMerger& merger_;
  const Snapshot& world_;
  const Writes& writes_;
  const Recovery& recovery_;
  const Restorer& restorer_;
  const Custody& custody_;
  const int dimensions_;

  // What the restore remembers besides its writes.
  absl::flat_hash_map<EntityId, uint64_t> kept_;
  absl::flat_hash_map<EntityId, uint64_t> removed_;
  Loans loans_;
  bool knew_file_ = false;

  absl::flat_hash_map<EntityId, Contest> contests_;
  IdSet dropped_;
  IdSet unplaced_;
  IdSet untrailed_;
  std::vector<EntityId> removes_;
  Upserts merged_;
  std::map<std::string, Placings> placings_;
  Moves moved_;
  Plan plan_;
};

void RestoreMerger::NoteRestart(Instant now, double patience) {
  const Instant until =
      now + kTimeToMerge +
      std::chrono::round<Instant::duration>(std::chrono::duration<double>(patience));
  until_ = merging() ? std::max(*until_, until) : until;
  restarted_ = true;
}

void RestoreMerger::NoteFile(const Snapshot& world) {
  until_ = Instant::max();
  rows_.assign(world.rows(), {.source = kOldest});
  for (const Body* body : world.extras().ListBodies()) bodies_[body->name()] = 0;
  for (const Track* track : world.tracks().List()) tracks_[track->name()] = 0;
}

void RestoreMerger::Expire(Instant now) {
  if (!until_ || now < *until_) return;
  RestoreMerger blank;
  blank.restarted_ = restarted_;
  blank.latest_restore_ = latest_restore_;
  if (removed_.size() <= kMostRemovalsOtherwise) blank.removed_ = std::move(removed_);
  *this = std::move(blank);
}

RestoreMerger::Plan RestoreMerger::Merge(const Snapshot& world, const Writes& writes,
                                         const Recovery& recovery, const Restorer& restorer,
                                         const Custody& custody) const {
  return Merging(*this, world, writes, recovery, restorer, custody).Run();
}

RestoreMerger::Layers RestoreMerger::LayersOf(EntityId id, Row row) const {
  const RowAge age = row < rows_.size() ? rows_[row] : RowAge();
  Layers layers = ValueOr(layers_, id, {});
  layers.push_back({FieldSet::All(), sources_[age.source]});
  if (age.fresh != 0) layers.push_back({FieldSet::FromWire(age.fresh, 0), kPresentMoment});
  return layers;
}

void RestoreMerger::SetSource(const Snapshot& world, EntityId id, uint32_t source) {
  if (const Row row = world.FindRow(id); row < rows_.size()) rows_[row] = {.source = source};
  if (!layers_.empty()) layers_.erase(id);
}

void RestoreMerger::Freshen(const Snapshot& world, Row row, FieldSet fields) {
  if (row >= rows_.size()) return;
  rows_[row].fresh |= fields.fields;
  if (fields.tags == 0 || rows_[row].source == kFresh) return;
  Layers& layers = layers_[world.id(row)];
  if (layers.empty() || layers.back().moment != kPresentMoment)
    layers.push_back({{}, kPresentMoment});
  layers.back().fields.tags |= fields.tags;
}

void RestoreMerger::NoteRemoval(EntityId id, uint64_t moment) {
  if (removed_.size() >= (merging() ? kMostRowsWhileMerging : kMostRemovalsOtherwise)) return;
  uint64_t& latest = removed_[id];
  latest = std::max(latest, moment);
}

void RestoreMerger::HoldLoans(const Snapshot& world, const Records& lent) {
  const std::vector<EntityId>& ids = lent.entities.ids;
  const Records* held = nullptr;
  for (size_t row = 0; row < ids.size(); ++row) {
    if (world.FindRow(ids[row]) != kNone) continue;
    if (held == nullptr) {
      if (lent_rows_ + ids.size() > kMostRowsWhileMerging) return;
      lent_rows_ += ids.size();
      held = &lent_.emplace_back(lent);
    }
    loans_[ids[row]].push_back({held, row});
  }
}

void RestoreMerger::NoteRestore(const Snapshot& world, const Writes& writes,
                                const Recovery& recovery, Plan& plan) {
  if (!restarted_ && !until_) return;
  for (const EntityId id : writes.removes) NoteRemoval(id, kPresentMoment);
  if (!until_) return;
  const Writes& applied = plan.writes ? *plan.writes : writes;
  const uint32_t source = sources_.size();
  sources_.push_back(plan.moment);
  rows_.resize(world.rows());
  for (const EntityId id : applied.upserts.ids) SetSource(world, id, source);
  for (const EntityId id : recovery.new_ids) SetSource(world, id, kFresh);
  for (auto& [id, layers] : plan.layers) {
    SetSource(world, id, kOldest);
    layers_[id] = std::move(layers);
  }
  for (const Placings& placings : applied.placings) {
    const TrackId track = world.tracks().Find(placings.track);
    for (size_t i = 0; track != kNoTrackId && i < CountPlaces(placings.places); ++i) {
      starts_[placings.ids[i]] = world.tracks()[track].At(placings.places, i).along;
    }
  }
  for (const auto& [id, along] : plan.starts) starts_[id] = along;

  for (const Remembered& part : recovery.remembered) {
    const WriteMarks& marks = part.marks;
    for (size_t i = 0; i < marks.ids.size(); ++i) {
      const Row row = world.FindRow(marks.ids[i]);
      if (marks.moment == kPresentMoment) {
        Freshen(world, row, FieldsAt(marks, i));
      } else if (row != kNone && rows_[row].source == source) {
        layers_[marks.ids[i]].push_back({FieldsAt(marks, i), marks.moment});
      }
    }
    // What the restorer left out as being the same is as late as its copy.
    const auto confirm = [&](const std::vector<std::string>& names, Moments& moments) {
      for (const std::string& name : names) {
        const auto known = moments.find(name);
        if (known != moments.end()) known->second = std::max(known->second, plan.moment);
      }
    };
    if (marks.moment == 0) confirm(marks.bodies, bodies_);
    if (marks.moment == 0) confirm(marks.tracks, tracks_);
    HoldLoans(world, part.lent);
    const auto& [ids, moments] = part.lent_tombstones;
    for (size_t i = 0; i < ids.size(); ++i) NoteRemoval(ids[i], moments[i]);
  }

  HoldLoans(world, plan.aside);

  for (const auto& [name, moment] : plan.bodies) bodies_[name] = moment;
  for (const auto& [name, moment] : plan.tracks) tracks_[name] = moment;
  for (const std::string& name : writes.remove_bodies) bodies_[name] = kPresentMoment;
  for (const std::string& name : writes.remove_tracks) tracks_[name] = kPresentMoment;
  if (recovery.keeps) latest_restore_ = std::max(latest_restore_, plan.moment);
}

void RestoreMerger::NoteWrites(const Snapshot& world, const Writes& writes,
                               std::span<const Row> moved) {
  if (!restarted_ && !until_) return;
  for (const EntityId id : writes.removes) NoteRemoval(id, kPresentMoment);
  if (!until_) return;
  for (const EntityId id : writes.upserts.ids) SetSource(world, id, kFresh);
  ForEachWritten(world, writes, moved,
                 [&](Row row, FieldSet fields) { Freshen(world, row, fields); });
  const auto freshen = [](Moments& moments, const std::string& name) {
    if (moments.size() < kMostRemovalsOtherwise || moments.contains(name))
      moments[name] = kPresentMoment;
  };
  for (const BodyDefinition& body : writes.bodies) freshen(bodies_, body.name);
  for (const TrackDefinition& track : writes.tracks) freshen(tracks_, track.name);
  for (const std::string& name : writes.remove_bodies) freshen(bodies_, name);
  for (const std::string& name : writes.remove_tracks) freshen(tracks_, name);
}

}  // namespace ambit::core
