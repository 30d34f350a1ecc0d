// The point file input that `importpoints` and `importperimeter` share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "processing/formats/point_file.h"
#include "processing/framework/run_context.h"

namespace wayfield::importers {

/// Returns INPUT and the parameters that control how it is parsed.
[[nodiscard]] std::vector<Parameter> get_point_file_parameters();

[[nodiscard]] TextInput open_point_file(RunContext& run);

/// True if COLUMNS, EAST_FIELD or NORTH_FIELD is set.
[[nodiscard]] bool has_column_parameters(const RunContext& run);

/// Scans `input`, logs the parser's messages and reports the skipped lines. The caller handles
/// invalid rows.
[[nodiscard]] PointFile scan_point_file(RunContext& run, const TextInput& input);

/// Converts the coordinates of a point file to the CRS of a run. Thread-safe.
struct CoordinateConversion {
  std::function<core::Point(core::Point)> to_crs_axes;
  double crs_z_unit_m;
  double default_z_unit_m;  ///< Of an elevation that has no unit of its own.

  [[nodiscard]] double convert_z(const Length& z) const {
    return z.value * compute_unit_scale(z.meters_per_unit.value_or(default_z_unit_m), crs_z_unit_m);
  }
};

/// Sets the CRS of `run`. Throws Error if the unit that the file declares, or that of the CRS that
/// it names, conflicts with UNIT or ASSUME_CRS.
[[nodiscard]] CoordinateConversion resolve_point_file_crs(RunContext& run,
                                                          const PointFileSummary& file);

}  // namespace wayfield::importers
