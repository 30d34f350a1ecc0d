// Detection of the route sections that depend on an uncertain classification.
#pragma once

#include <span>
#include <vector>

#include "core/segmentation/candidate.h"

namespace wayfield::core {

/// A location at which a misclassification could change the route.
struct UncertainSection {
  enum class Kind {
    bridged,    ///< The route crosses cells classified as wall, because no other route exists.
    faint,      ///< The path scores much lower than elsewhere.
    shadow,     ///< The route takes a shortcut through a shadow, which may hide a wall.
    outside,    ///< The route passes through the exterior, or along the perimeter path.
    shortcut,   ///< A shorter route may pass here, through cells that were rejected.
    unclear,    ///< Paths and walls are poorly separated along much of the route.
    ambiguous,  ///< An alternative candidate has a wall here.
    barrier,    ///< A thin line, which may be a fence or a gate, crosses the corridor.
  };

  Kind kind;
  Point location;
  double length_cells;
};

/// The most sections that are reported for one route.
inline constexpr std::size_t kMaxUncertainSectionCount = 3;

/// Returns the uncertain sections, most severe first, of the shortest route in `path_mask` between
/// the ends of the first candidate's route, which `path_mask` must connect. The other `candidates`
/// are the alternatives. If there are more than kMaxUncertainSectionCount, the last one returned is
/// Kind::unclear. `path_mask` is at the first candidate's level, and the result is in image cells.
[[nodiscard]] std::vector<UncertainSection> find_uncertain_sections(
    const MultibandImage& image, std::span<const SegmentationCandidate> candidates,
    const Mask& path_mask, const CancellationToken& cancellation);

}  // namespace wayfield::core
