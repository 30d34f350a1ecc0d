// The formats of `export`. Each function writes INPUT to `device`, and returns the number of
// points, parcels, lines, triangles or waypoints written.
#pragma once

#include <QIODevice>
#include <cstddef>

#include "processing/framework/run_context.h"

namespace wayfield::exporter {

std::size_t export_landxml(RunContext& run, QIODevice& device);
std::size_t export_pnezd(RunContext& run, QIODevice& device);
std::size_t export_mavlink(RunContext& run, QIODevice& device);
std::size_t export_isoxml(RunContext& run, QIODevice& device);

}  // namespace wayfield::exporter
