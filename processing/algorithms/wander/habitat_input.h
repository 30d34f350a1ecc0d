#pragma once

#include <memory>

#include "core/random_walk/habitat.h"
#include "processing/crs/working_crs.h"
#include "processing/input/raster_sampler.h"
#include "processing/parameters/parameter_types.h"

namespace wayfield::wander {

inline constexpr RasterParameter kWeights{
    {"WEIGHTS", TR_NOOP("Habitat raster"),
     TR_NOOP("Walkers select locations in proportion to this raster, and avoid zero and NoData.")},
    Requirement::optional};

/// Reads the cells of `weights` around `domain`, which is in `working_crs`. Throws Error if one in
/// `domain` is negative or infinite.
[[nodiscard]] std::shared_ptr<const core::Habitat> read_habitat(
    const RasterSampler& weights, const core::Polygon& domain, const WorkingCrs& working_crs,
    const core::CancellationToken& cancellation);

}  // namespace wayfield::wander
