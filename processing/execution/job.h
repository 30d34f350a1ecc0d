#pragma once

#include <QString>
#include <QVariant>
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/cancellation.h"
#include "processing/execution/problem_type.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Identifies an output layer of the run. False if the output is not requested.
struct OutputHandle {
  int index = -1;

  explicit operator bool() const { return index >= 0; }
};

struct ReportEntry {
  ProblemType problem;
  QVariant parcel_id;  ///< Null if the entry is not about one parcel.
  QString detail;
  qint64 count = 1;  ///< Added to the count of the problem type.
};

class JobContext;

/// Work for a worker thread. It uses no QGIS object, and returns its results through the
/// JobContext.
using Job = std::function<void(JobContext&)>;

/// Collects the results of jobs, which the algorithm's thread writes in order.
class JobContext {
 public:
  explicit JobContext(const core::CancellationToken& cancellation) : cancellation_(&cancellation) {}

  [[nodiscard]] const core::CancellationToken& cancellation() const { return *cancellation_; }

  void add_feature(OutputHandle output, OutputFeature feature) {
    features.emplace_back(output, std::move(feature));
  }
  void report(ReportEntry entry) { report_entries.push_back(std::move(entry)); }

  /// Queues a child job, whose results directly follow this job's. A large parcel thereby uses all
  /// cores, and its result is written incrementally.
  void spawn(Job job) { child_jobs.push_back(std::move(job)); }

  /// Calls `work(first, last, job)` for each chunk of `chunk_size` indices below `count`: directly
  /// if there is one chunk, otherwise in child jobs that share one copy of `work`.
  template <class Work>
  void for_each_chunk(std::size_t count, std::size_t chunk_size, Work work) {
    if (count <= chunk_size && child_jobs.empty()) return work(std::size_t{0}, count, *this);
    const auto shared_work = std::make_shared<const Work>(std::move(work));
    for (std::size_t first = 0; first < count; first += chunk_size) {
      const std::size_t last = std::min(first + chunk_size, count);
      spawn([shared_work, first, last](JobContext& job) { (*shared_work)(first, last, job); });
    }
  }

  /// Overload that also calls `complete(job)` once, after the last chunk has finished, on the
  /// thread of that chunk. It sees everything that the chunks wrote.
  template <class Work, class Complete>
  void for_each_chunk(std::size_t count, std::size_t chunk_size, Work work, Complete complete) {
    for_each_chunk(count, chunk_size,
                   [work = std::move(work), complete = std::move(complete),
                    remaining_count = std::make_shared<std::atomic<std::size_t>>(count)](
                       std::size_t first, std::size_t last, JobContext& job) {
                     work(first, last, job);
                     const bool is_last_chunk = (*remaining_count -= last - first) == 0;
                     if (is_last_chunk) complete(job);
                   });
  }

  std::vector<std::pair<OutputHandle, OutputFeature>> features;
  std::vector<ReportEntry> report_entries;
  std::vector<Job> child_jobs;

 private:
  const core::CancellationToken* cancellation_;
};

}  // namespace wayfield
