#include "core/tsp/route_plan.h"

#include <numeric>

#include "core/navigation/polyanya.h"

namespace wayfield::core {

RoutePlan plan_route(const Polygon& polygon, std::span<const Point> stops, StopOrder order,
                     TourType tour_type, const CancellationToken& cancellation) {
  if (stops.empty()) return {};
  const NavMesh mesh({polygon}, cancellation);
  std::vector<MeshLocation> locations;
  locations.reserve(stops.size());
  for (const Point stop : stops) locations.push_back(mesh.locate(stop));
  std::vector<std::size_t> stop_indices(stops.size());
  std::ranges::iota(stop_indices, 0);
  if (order == StopOrder::shortest) {
    stop_indices = solve_tsp(mesh, locations, tour_type, cancellation);
  }

  PolyanyaSearch search(mesh, cancellation);
  MeshLocation current = locations[stop_indices.front()];
  RoutePlan plan{.visits = {}, .line = {current.point}};
  // Extends the line to a stop, and returns the added length.
  const auto append_leg = [&](std::size_t stop_index) {
    const Polyline path = search.find_path(current, locations[stop_index]);
    plan.line.insert(plan.line.end(), path.begin() + 1, path.end());
    current = locations[stop_index];
    return length(path);
  };
  double cumulative_length = 0;
  for (const std::size_t stop_index : stop_indices) {
    const double leg_length = append_leg(stop_index);
    cumulative_length += leg_length;
    plan.visits.push_back({stop_index, leg_length, cumulative_length});
  }
  if (tour_type == TourType::closed) append_leg(stop_indices.front());
  return plan;
}

}  // namespace wayfield::core
