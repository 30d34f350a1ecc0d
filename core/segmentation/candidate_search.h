// Self-training of pixel classifiers on the best ridge routes.
#pragma once

#include <vector>

#include "core/segmentation/candidate.h"

namespace wayfield::core {

/// Returns the candidate segmentations of `image` in order of decreasing score, or none if no maze
/// is detected.
[[nodiscard]] std::vector<SegmentationCandidate> rank_candidates(
    const MultibandImage& image, const SegmentationConstraints& constraints,
    const CancellationToken& cancellation);

}  // namespace wayfield::core
