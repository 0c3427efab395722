#include "core/query/query_runner.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

constexpr size_t kParallelGroups = 16;

}  // namespace

QueryRunner::QueryRunner(ThreadPool& pool, Kernel kernel, const Limits& limits)
    : pool_(pool), kernel_(kernel), limits_(limits), workers_(pool.threads()) {}

void QueryRunner::Run(const Snapshot& snapshot, const Query& query, size_t most_rows,
                      Answers& answers) {
  const Tree& tree = snapshot.tree();
  const Variation variation = FindVariation(query.region, tree.dimensions());
  plan_.Make(snapshot, variation, query.questions, query.anchors, pool_);
  const int threads = plan_.groups() > kParallelGroups ? pool_.threads() : 1;
  answers.Reset(query.questions, tree.dimensions(), threads);
  for (int i = 0; i < threads; ++i) {
    workers_[i].search.Start({&tree, &query.region, variation, query.questions,
                              SearchOptions{kernel_, query.conservative}, query.include_anchor});
    workers_[i].writer.Start(tree, query, limits_, answers, i);
  }
  for (const uint32_t question : plan_.missing_anchors()) {
    workers_[0].writer.Fail(question, Outcome::kAnchorMissing);
  }

  std::atomic<size_t> rows = 0;
  pool_.ParallelFor(plan_.groups(), kParallelGroups, [&](size_t begin, size_t end, int worker) {
    auto& [search, writer] = workers_[worker];
    for (size_t group = begin; group < end && rows <= most_rows; ++group) {
      for (const Question question : plan_.group(group)) writer.Prefetch(question.index);
      search.EnterGroup(plan_.group(group));
      for (Found* found = search.Next(); found != nullptr; found = search.Next()) {
        if ((rows += writer.Write(*found)) > most_rows) return;
      }
    }
  });
  if (rows > most_rows) {
    answers.Fail(absl::ResourceExhaustedError(absl::StrCat(
        "region: the tick's answers would pass the limit of ", limits_.tick_rows, " rows")));
  }
}

}  // namespace ambit::core
