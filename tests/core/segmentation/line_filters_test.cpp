#include "core/segmentation/line_filters.h"

#include <opencv2/imgproc.hpp>

#include "tests/catch.h"

using namespace wayfield::core;

TEST_CASE("smooth_along_lines closes a gap in a line of either sign, and removes a speck",
          "[segmentation]") {
  const float sign = GENERATE(1.0F, -1.0F);
  const Cell direction = GENERATE(Cell(1, 0), Cell(0, 1), Cell(1, 1), Cell(1, -1));
  const Cell gap(20, 20);
  const Cell speck(5, 12);
  FloatRaster raster = FloatRaster::zeros(41, 37);
  cv::line(raster, gap - 15 * direction, gap + 15 * direction, sign);
  raster(gap) = 0;
  raster(speck) = sign;
  const FloatRaster smoothed = sign * smooth_along_lines(raster, 3);
  CHECK(smoothed(gap) > 0.5);
  CHECK(smoothed(gap + 8 * direction) > 0.5);
  CHECK(smoothed(speck) < 0.2);
}

TEST_CASE("compute_ridge_strength is high on a line under any light, and 0 on a step edge",
          "[segmentation]") {
  FloatRaster raster(60, 240, 10.0F);
  raster.colRange(120, 240) = 3;
  raster.colRange(30, 33) += 2;
  raster.colRange(200, 203) += 1;
  const FloatRaster strength = compute_ridge_strength(raster, Mask(raster.size(), kSet), 4);
  CHECK(strength(30, 31) == Approx(1).margin(0.25));
  CHECK(strength(30, 201) == Approx(1).margin(0.25));
  CHECK(cv::countNonZero(strength.colRange(110, 130)) == 0);
}
