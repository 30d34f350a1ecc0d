#pragma once

#include <optional>

#include "processing/crs/crs.h"
#include "processing/parameters/parameter_types.h"

namespace wayfield {

/// The linear unit of inputs without a CRS, as meters per unit. The value of `auto` is nullopt.
inline const EnumParameter<std::optional<double>> kUnit{
    {"UNIT", TR_NOOP("Unit of inputs without a CRS"),
     TR_NOOP("auto: the unit that the file declares, or else meters. The unit is stored in the "
             "output CRS, so that other algorithms measure lengths correctly.")},
    {{"auto", std::nullopt},
     {"metres", 1.0},
     {"feet", kMetersPerFoot},
     {"us_feet", kMetersPerUsFoot},
     {"centimetres", 0.01},
     {"millimetres", 0.001},
     {"inches", kMetersPerInch}}};

}  // namespace wayfield
