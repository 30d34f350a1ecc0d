// The algorithms of the provider.
#pragma once

#include <array>

#include "processing/framework/algorithm_descriptor.h"

namespace wayfield {

/// The toolbox groups. The icon of each is resources/icons/<id>.svg.
inline constexpr AlgorithmGroup kPointsGroup{"points", TR_NOOP("Survey points")};
inline constexpr AlgorithmGroup kTilesGroup{"tiles", TR_NOOP("Tiles")};
inline constexpr AlgorithmGroup kSurfacesGroup{"surfaces", TR_NOOP("Surfaces and earthworks")};
inline constexpr AlgorithmGroup kRoutesGroup{"routes", TR_NOOP("Routes")};
inline constexpr AlgorithmGroup kMazesGroup{"mazes", TR_NOOP("Mazes")};
inline constexpr AlgorithmGroup kFilesGroup{"files", TR_NOOP("Files and site grids")};

AlgorithmDescriptor describe_enclose();
AlgorithmDescriptor describe_scatter();
AlgorithmDescriptor describe_voronoi();
AlgorithmDescriptor describe_divide();
AlgorithmDescriptor describe_mesh();
AlgorithmDescriptor describe_cutfill();
AlgorithmDescriptor describe_cliptogrid();
AlgorithmDescriptor describe_locate();
AlgorithmDescriptor describe_wander();
AlgorithmDescriptor describe_route();
AlgorithmDescriptor describe_mow();
AlgorithmDescriptor describe_maze();
AlgorithmDescriptor describe_walkable();
AlgorithmDescriptor describe_surveyplan();
AlgorithmDescriptor describe_estimate();
AlgorithmDescriptor describe_importpoints();
AlgorithmDescriptor describe_importperimeter();
AlgorithmDescriptor describe_importlandxml();
AlgorithmDescriptor describe_sitegrid();
AlgorithmDescriptor describe_export();

inline constexpr std::array kAlgorithms{
    describe_enclose,
    describe_scatter,
    describe_voronoi,
    describe_divide,
    describe_mesh,
    describe_cutfill,
    describe_cliptogrid,
    describe_locate,
    describe_wander,
    describe_route,
    describe_mow,
    describe_maze,
    describe_walkable,
    describe_surveyplan,
    describe_estimate,
    describe_importpoints,
    describe_importperimeter,
    describe_importlandxml,
    describe_sitegrid,
    describe_export,
};

}  // namespace wayfield
