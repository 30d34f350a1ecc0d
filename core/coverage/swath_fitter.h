// Swaths that a vehicle with a turning radius can enter, drive and leave.
#pragma once

#include <span>
#include <vector>

#include "core/coverage/cell_decomposition.h"
#include "core/coverage/local_planner.h"
#include "core/coverage/swaths.h"

namespace wayfield::core {

/// A smaller hole is too small for a headland to follow. Swaths swerve around it instead.
inline constexpr double kSwerveDiameterInRadii = 2;

/// Generates swaths, clips them to the configuration space, swerves them around small obstacles,
/// and trims each end until the vehicle can turn there or join a headland.
class SwathFitter {
 public:
  /// `headland_poses` lie on the headlands, about a turning radius apart. Keeps references to
  /// `planner` and `cancellation`.
  SwathFitter(const LocalPlanner& planner, const SwathLayout& layout,
              std::vector<Pose> headland_poses, const CancellationToken& cancellation);

  /// Returns collision-free swaths over `cells`, and then further swaths over what those leave
  /// uncovered and over `small_patches`. The further swaths have the direction of the first cell if
  /// `is_direction_fixed`, and otherwise whichever covers most. The least productive swaths are
  /// omitted, up to a total of `max_omitted_area`.
  [[nodiscard]] std::vector<CurvedPath> cover_cells(std::span<const SwathCell> cells,
                                                    MultiPolygon small_patches,
                                                    bool is_direction_fixed,
                                                    double max_omitted_area) const;

 private:
  struct FittedSwath {
    CurvedPath path;
    double covered_area;  ///< Within its patch. An estimate.
    double efficiency;    ///< That area, relative to what the swath and a turn would sweep.
  };

  [[nodiscard]] std::vector<FittedSwath> fit_swaths(const Polygon& patch, Point direction) const;
  [[nodiscard]] std::vector<FittedSwath> fit_best_swaths(const Polygon& patch,
                                                         Point main_direction) const;
  [[nodiscard]] MultiPolygon subtract_swaths(const Polygon& patch,
                                             std::span<const FittedSwath> swaths) const;
  [[nodiscard]] bool try_join(CurvedPath& swath, const PathPiece& next) const;
  [[nodiscard]] bool can_leave(const Pose& pose) const;
  [[nodiscard]] CurvedPath trim_end(const CurvedPath& swath) const;

  const LocalPlanner& planner_;
  double radius_;
  SwathLayout layout_;
  std::vector<Pose> headland_poses_;
  PackedRTree headland_index_;
  const CancellationToken& cancellation_;
};

}  // namespace wayfield::core
