// Turns the open lines of a parcel layer into polygons.
#pragma once

#include <optional>
#include <span>

#include "core/overlay/linework.h"
#include "processing/crs/working_crs.h"
#include "processing/input/vector_source.h"

class QgsProcessingFeedback;

namespace wayfield {

/// Closes the `segments` of a track over gaps of at most 20 m and 5% of its length. The ring is in
/// the CRS of `crs_factory`, like `segments`, and `max_gap` is in meters.
[[nodiscard]] std::optional<core::ClosedTrack> close_small_gaps(
    std::span<const core::Polyline> segments, const WorkingCrsFactory& crs_factory);

/// Replaces the lines of `feature` with a polygon and sets its `repair`, if close_small_gaps()
/// succeeds. Returns true in that case.
bool close_parcel_track(InputFeature& feature, const WorkingCrsFactory& crs_factory);

/// Returns the features of `read_next` in order. One that consists of nearly closed lines becomes a
/// polygon, and several that enclose faces together are replaced by those faces, which come last;
/// InputFeature::repair describes either. All features from the first open line on are buffered.
///
/// A face has the attribute values on which its lines agree. Its id is that of its first line if
/// `has_id_field`, and otherwise follows the largest feature id.
[[nodiscard]] FeatureIterator assemble_parcels(FeatureIterator read_next, const Crs& crs,
                                               bool has_id_field, QgsProcessingFeedback& feedback);

}  // namespace wayfield
