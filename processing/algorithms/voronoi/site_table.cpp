#include "processing/algorithms/voronoi/site_table.h"

#include <cmath>
#include <map>
#include <utility>

#include "processing/algorithms/voronoi/parameters.h"

namespace wayfield::voronoi {

SiteTable::SiteTable(PointTable table, const SiteValueFlags& flags, std::vector<double> values)
    : table_(std::move(table)),
      flags_(flags),
      values_(std::move(values)),
      statuses_(table_.size()) {
  if (table_.size() == 0) throw_error("INPUT has no points.");
  bool has_complete_site = false;
  for (std::size_t index = 0; index < table_.size(); ++index) {
    has_complete_site = has_complete_site || find_missing_value(index) == nullptr;
    const double radius_m = flags_.has_radii ? table_.get_value(index, kRadiusField.info) : 0;
    if (radius_m < 0 || radius_m > kMaxLengthMeters) {
      throw_error("RADIUS_FIELD must be from 0 to %1 meters, but site %2 has %3.", kMaxLengthMeters,
                  table_.id(index).toString(), radius_m);
    }
  }
  if (!has_complete_site) {
    throw_error("Every site lacks a value. For example, site %1 has no number for %2.",
                table_.id(0).toString(), find_missing_value(0));
  }
}

const char* SiteTable::find_missing_value(std::size_t site_index) const {
  const auto is_missing = [&](const ParameterInfo& parameter) {
    return std::isnan(table_.get_value(site_index, parameter));
  };
  if (flags_.has_values && std::isnan(values_[site_index])) return kValueField.info.name;
  if (flags_.has_radii && is_missing(kRadiusField.info)) return kRadiusField.info.name;
  if (flags_.has_depths && is_missing(kTileDepth.info)) return kTileDepth.info.name;
  return nullptr;
}

ProjectedSites SiteTable::project_sites(const WorkingCrs& working_crs,
                                        std::vector<std::size_t> site_indices,
                                        const core::CancellationToken& cancellation) const {
  ProjectedSites sites{working_crs, std::move(site_indices)};
  sites.points.reserve(sites.site_indices.size());
  std::erase_if(sites.site_indices, [&](std::size_t index) {
    cancellation.throw_if_cancelled();
    // Only a site near the antipode of the projection center fails to transform.
    const core::Point point = working_crs.from_layer(table_.points()[index]);
    if (!is_valid_coordinate(point) || find_missing_value(index) != nullptr) return true;
    sites.points.push_back(point);
    if (flags_.has_values) sites.values.push_back(values_[index]);
    if (flags_.has_depths) sites.depths_m.push_back(table_.get_value(index, kTileDepth.info));
    if (flags_.has_radii) {
      const double radius = working_crs.meters_to_units(table_.get_value(index, kRadiusField.info));
      sites.power_weights.push_back(std::pow(radius, 2));
    }
    return false;
  });
  return sites;
}

void SiteTable::merge_duplicates(
    ProjectedSites& sites, const std::function<std::size_t(std::size_t)>& get_representative) {
  std::map<std::size_t, double> group_sizes;
  for (std::size_t cell_index = 0; cell_index < sites.site_indices.size(); ++cell_index) {
    const std::size_t representative = get_representative(cell_index);
    if (representative == cell_index) continue;
    statuses_[sites.site_indices[cell_index]].representative_index =
        static_cast<std::int32_t>(sites.site_indices[representative]);
    const double group_size = ++group_sizes.try_emplace(representative, 1).first->second;
    for (std::vector<double>* values : {&sites.values, &sites.depths_m}) {
      if (values->empty()) continue;
      double& running_mean = (*values)[representative];
      running_mean += ((*values)[cell_index] - running_mean) / group_size;
    }
  }
}

void SiteTable::report_sites_without_tile(RunContext& run) const {
  for (std::size_t index = 0; index < table_.size(); ++index) {
    if (statuses_[index].has_tile) continue;
    run.throw_if_cancelled();
    const QString id = table_.id(index).toString();
    const std::int32_t representative_index = statuses_[index].representative_index;
    if (const char* const parameter = find_missing_value(index)) {
      run.report({kNoValue, {}, format_message("site %1 has no number for %2", id, parameter)});
    } else if (representative_index >= 0) {
      run.report(table_.make_duplicate_entry(index, representative_index));
    } else {
      run.report({kNoTile, {}, format_message("site %1 has no Voronoi polygon in any parcel", id)});
    }
  }
}

}  // namespace wayfield::voronoi
