// Resolves the CRS of an input that declares none, or an impossible one.
#pragma once

#include <QString>
#include <functional>
#include <optional>

#include "core/geometry/box.h"
#include "processing/crs/crs.h"

class QgsProcessingContext;
class QgsProcessingFeedback;

namespace wayfield {

/// The linear unit of an input that has no CRS.
struct InputUnit {
  enum class Origin {
    parameter,         ///< UNIT.
    file,              ///< The file declares it.
    template_default,  ///< The file declares it, but CAD templates do so whatever is drawn.
  };

  double meters_per_unit;
  Origin origin;
};

struct InputCrsInfo {
  QString parameter;  ///< The parameter's name, for messages.
  Crs crs;
  std::function<core::Box()> extent;  ///< Called only if needed, since it may scan the data.
  bool is_in_pixels = false;  ///< True for an image without georeferencing, whatever its CRS.
  std::optional<InputUnit> unit = {};
};

struct CrsOptions {
  std::optional<Crs> assumed_crs;  ///< ASSUME_CRS.
  bool is_site_grid = false;       ///< SITE_GRID.
  double clearance_m = 0;          ///< CLEARANCE.
};

/// Decides the CRS of each input, and logs any assumption that it makes.
class CrsResolver {
 public:
  CrsResolver(CrsOptions options, const QgsProcessingContext& context,
              QgsProcessingFeedback& feedback)
      : options_(std::move(options)), context_(context), feedback_(feedback) {}

  /// Applies ASSUME_CRS and SITE_GRID, and logs the outcome. No CRS means a site grid in the unit
  /// of `input`. Throws Error if the coordinates could be degrees, if the unit is a template
  /// default that no parameter confirms or overrides, or if it contradicts ASSUME_CRS.
  [[nodiscard]] Crs resolve_crs(const InputCrsInfo& input) const;

  /// Resolves an input other than INPUT, whose resolved CRS is `target`. If only one of the two has
  /// a CRS, their coordinates are used untransformed; Error is thrown unless they overlap.
  [[nodiscard]] Crs resolve_secondary_crs(const InputCrsInfo& input, const InputCrsInfo& main,
                                          const Crs& target) const;

  /// Resolves an imported file, whose unit may be known. Without a CRS it is a site grid in that
  /// unit.
  [[nodiscard]] Crs resolve_imported_crs(const InputCrsInfo& input,
                                         std::optional<double> meters_per_unit) const;

  /// Compares an input with INPUT, both with their resolved CRS. Throws Error if their extents are
  /// more than 1 km plus CLEARANCE apart, and warns of a smaller separation. An empty layer passes.
  void check_extents_overlap(const InputCrsInfo& input, const InputCrsInfo& main) const;

  /// Warns if the two have different vertical datums, since only the unit of Z is converted.
  void check_vertical_datums(const InputCrsInfo& input, const InputCrsInfo& main) const;

  /// The conversion from the (easting, northing) of an imported file, which span `extent`, to the
  /// (x, y) of the run's CRS. In a west- or south-oriented CRS the values may be westings and
  /// southings instead; its area of use decides, and Error is thrown if neither lies near that
  /// area.
  [[nodiscard]] std::function<core::Point(core::Point)> resolve_imported_axes(
      const Crs& crs, const core::Box& extent) const;

 private:
  [[nodiscard]] Crs resolve_assumed_crs(const InputCrsInfo& input) const;
  [[nodiscard]] Crs resolve_site_grid(const InputCrsInfo& input) const;

  CrsOptions options_;
  const QgsProcessingContext& context_;
  QgsProcessingFeedback& feedback_;
};

}  // namespace wayfield
