#pragma once

#include <QString>
#include <map>
#include <utility>

#include "processing/support/messages.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Counts the values that a sink alters to fit its format, by field and reason.
class AlterationCounter {
 public:
  /// `reason` is a translated clause.
  void add(const QString& field_name, const QString& reason, qint64 count = 1) {
    counts_[{field_name, reason}] += count;
  }

  void add_geometry(const QString& reason) { add("geometry", reason); }

  /// Passes each count to `layer.report_altered`. That writes a feature to REPORT, so a sink must
  /// call this while it still accepts features.
  void report(const LayerDefinition& layer) {
    for (const auto& [key, count] : std::exchange(counts_, {})) {
      const auto& [field_name, reason] = key;
      layer.report_altered(format_message("%1 values of %2 in %3 were altered: %4", count,
                                          field_name, layer.name, reason),
                           count);
    }
  }

 private:
  std::map<std::pair<QString, QString>, qint64> counts_;
};

}  // namespace wayfield
