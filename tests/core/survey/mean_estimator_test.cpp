#include "core/survey/mean_estimator.h"

#include <functional>
#include <print>

#include "tests/catch.h"
#include "tests/core/support/sampling_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

/// A smooth function on a rectangle of 200 × 100, plus uncorrelated noise with the mean 0.
struct SimulatedField {
  const char* name;
  std::function<double(Point)> get_trend;
  double noise_deviation;
  bool is_noise_skewed = false;

  [[nodiscard]] double compute_true_mean() const {
    double sum = 0;
    for (int x = 0; x < 400; ++x) {
      for (int y = 0; y < 200; ++y) sum += get_trend(Point{x + 0.5, y + 0.5} * 0.5);
    }
    return sum / (400 * 200);
  }

  [[nodiscard]] double sample_value(Point point, RandomGenerator& random) const {
    // The Box-Muller transform, whose squared radius is exponentially distributed.
    const double exponential = -std::log(1 - random.uniform_unit());
    const double angle = 2 * std::numbers::pi * random.uniform_unit();
    const double noise =
        is_noise_skewed ? exponential - 1 : std::sqrt(2 * exponential) * std::cos(angle);
    return get_trend(point) + noise_deviation * noise;
  }
};

double get_linear_trend(Point p) { return p.x / 20 + p.y / 30; }
double get_wavy_trend(Point p) { return p.x / 20 + 2 * std::sin(p.x / 25) * std::cos(p.y / 20); }

const std::vector<SimulatedField> kSimulatedFields{
    {"noise", [](Point) { return 0.0; }, 1},
    {"slope and noise", get_linear_trend, 1},
    {"slope, waves and noise", get_wavy_trend, 1.5},
    {"slope and skewed noise", get_linear_trend, 1, true},
    {"patches", [](Point p) { return p.x / 50 + 2 * std::sin(p.x / 7) * std::cos(p.y / 6); }, 0.5},
    // The coverage of these is documented, but is outside the promised range for some designs.
    {"skewed noise", [](Point) { return 0.0; }, 1, true},
    {"slope, no noise", get_linear_trend, 0},
    {"slope and waves, no noise", get_wavy_trend, 0},
    {"hill, no noise", [](Point p) { return std::exp(-squared_distance(p, {70, 40}) / 3200); }, 0},
};
constexpr std::size_t kPromisedFieldCount = 5;

struct SimulationResult {
  double coverage_percent = 0;
  double relative_width = 0;  ///< Of the intervals, against those of simple random sampling.
};

/// Simulates 95% intervals in each of `fields`, weighted as `estimate` does by default.
std::vector<SimulationResult> simulate_intervals(std::span<const SimulatedField> fields,
                                                 SamplingMethod method, std::size_t point_count,
                                                 int survey_count) {
  const MultiPolygon polygons = make_rectangle({0, 0}, 200, 100);
  const Region region(polygons);
  std::vector<double> true_means;
  true_means.reserve(fields.size());
  for (const SimulatedField& field : fields) true_means.push_back(field.compute_true_mean());
  std::vector<SimulationResult> results(fields.size());
  RandomGenerator random(Seed(7));
  for (int seed = 0; seed < survey_count; ++seed) {
    const StratumSample sample = sample_polygons(polygons, make_design(method), point_count, seed);
    const std::vector<Point>& points = sample.interior;
    const MeanEstimator estimator =
        sample.design_weights.empty()
            ? MeanEstimator::create_voronoi_weighted(points, region, kNeverCancelled)
            : MeanEstimator::create_design_based(points, sample.design_weights, kNeverCancelled);
    const MeanEstimator simple_estimator =
        MeanEstimator::create_simple_random(std::vector<double>(points.size(), 1));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      std::vector<double> values;
      values.reserve(points.size());
      for (const Point point : points) values.push_back(fields[i].sample_value(point, random));
      const MeanEstimate estimate = estimator.estimate_mean(values);
      const double margin = compute_margin_of_error(*estimate.error, 0.95);
      if (std::abs(estimate.mean - true_means[i]) <= margin) {
        results[i].coverage_percent += 100.0 / survey_count;
      }
      results[i].relative_width +=
          margin / compute_margin_of_error(*simple_estimator.estimate_mean(values).error, 0.95) /
          survey_count;
    }
  }
  return results;
}

}  // namespace

TEST_CASE("95% intervals at 30 points cover the true mean, and narrow with a trend", "[estimate]") {
  const SamplingMethod method = GENERATE(SamplingMethod::balanced, SamplingMethod::poisson);
  const auto fields = std::span(kSimulatedFields).first(kPromisedFieldCount);
  const std::vector<SimulationResult> results = simulate_intervals(fields, method, 30, 1500);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    CAPTURE(method, fields[i].name);
    CHECK(results[i].coverage_percent >= 92);
    CHECK(results[i].coverage_percent <= 98);
  }
  CHECK(results[0].relative_width == Approx(1).margin(0.1));
  CHECK(results[1].relative_width < 0.6);
}

TEST_CASE("Prints the coverage table of docs/estimate.md, and checks its minimum",
          "[.][coverage_study]") {
  const std::size_t point_count = GENERATE(30, 6, 12, 100);
  for (const auto& [name, method] :
       {std::pair{"balanced", SamplingMethod::balanced},
        std::pair{"poisson", SamplingMethod::poisson}, std::pair{"square", SamplingMethod::square},
        std::pair{"uniform", SamplingMethod::uniform}}) {
    // A grid of about 6 points often has too few for an interval.
    if (method == SamplingMethod::square && point_count < 12) continue;
    const auto results = simulate_intervals(kSimulatedFields, method, point_count, 4000);
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::println("{} points, {}, {}: coverage {:.1f}%, relative width {:.2f}", point_count, name,
                   kSimulatedFields[i].name, results[i].coverage_percent,
                   results[i].relative_width);
      if (point_count == 30) CHECK(results[i].coverage_percent >= 92);
    }
  }
}

TEST_CASE("The design-based standard error equals that of spsurvey", "[estimate]") {
  // The expected values are from localmean_weight() and localmean_var() of spsurvey 5.7.0.
  const auto [point_count, expected_mean, expected_error] =
      GENERATE(table<int, double, double>({{4, -0.089677381805622, 1.6393256087043},
                                           {30, -0.43692187712788, 0.29061717851304},
                                           {500, -0.0048265559947296, 0.066473446557721}}));
  std::vector<Point> points;
  std::vector<double> weights;
  std::vector<double> values;
  for (int i = 1; i <= point_count; ++i) {
    points.push_back({100 * std::sin(1.0 * i * i), 100 * std::cos(3.0 * i * i)});
    weights.push_back(1 + i % 3);
    values.push_back(points.back().x / 20 + std::sin(i));
  }
  const MeanEstimate estimate =
      MeanEstimator::create_design_based(points, weights, kNeverCancelled).estimate_mean(values);
  CHECK(estimate.mean == Approx(expected_mean).epsilon(1e-10));
  CHECK(std::sqrt(estimate.error->variance) == Approx(expected_error).epsilon(1e-9));
}

TEST_CASE("A simple random sample has the textbook t interval", "[estimate]") {
  const MeanEstimate estimate = MeanEstimator::create_simple_random({1, 1, 1, 1, 1})
                                    .estimate_mean(std::vector<double>{1, 2, 3, 4, 5});
  CHECK(estimate.mean == Approx(3));
  CHECK(compute_margin_of_error(*estimate.error, 0.95) == Approx(2.776445 * std::sqrt(2.5 / 5)));
}

TEST_CASE("Voronoi weights accept few, coincident and collinear points", "[estimate]") {
  const Region region(make_rectangle({0, 0}, 100, 10));
  const auto estimate_mean = [&](const std::vector<Point>& points,
                                 const std::vector<double>& values) {
    return MeanEstimator::create_voronoi_weighted(points, region, kNeverCancelled)
        .estimate_mean(values);
  };
  const MeanEstimate three_points = estimate_mean({{10, 5}, {10, 5}, {30, 5}}, {4, 6, 10});
  CHECK(three_points.mean == Approx(0.2 * 5 + 0.8 * 10));
  CHECK_FALSE(three_points.error);

  const std::vector<double> values{3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
  std::vector<Point> transect;
  transect.reserve(values.size());
  for (int i = 0; i < 10; ++i) transect.push_back({10.0 * i + 5, 2});
  for (const auto& points : {transect, std::vector<Point>(10, {50, 5})}) {
    const MeanEstimate estimate = estimate_mean(points, values);
    CHECK(estimate.mean == Approx(3.9));
    // The standard error of simple random sampling is 0.78.
    CHECK(std::sqrt(estimate.error->variance) == Approx(0.78).margin(0.3));
    CHECK(estimate_mean(points, std::vector(10, 0.1)).error->variance == 0);
  }
}

TEST_CASE("combine_strata weights the means by area and the variances by its square",
          "[estimate]") {
  std::vector<StratumEstimate> strata{{1, {10, SamplingError{4, 16, 5}}},
                                      {3, {20, SamplingError{8, 16.0 / 9, 5}}}};
  const MeanEstimate estimate = combine_strata(strata);
  CHECK(estimate.mean == Approx(17.5));
  CHECK(estimate.error->variance == Approx((4 + 9 * 8) / 16.0));
  CHECK(estimate.error->degrees_of_freedom == Approx(10));
  strata[0].estimate.error.reset();
  CHECK_FALSE(combine_strata(strata).error);
}
