#include "processing/formats/mavlink_writer.h"

#include <QByteArrayList>
#include <array>
#include <cmath>

namespace wayfield {
namespace {

// MAV_FRAME and MAV_CMD of the MAVLink common message set.
enum class MavFrame { global = 0, mission = 2, global_relative_alt = 3 };
enum class MavCommand {
  nav_waypoint = 16,
  nav_takeoff = 22,
  do_change_speed = 178,
  do_set_reverse = 194
};

struct MissionItem {
  MavFrame frame;
  MavCommand command;
  std::array<double, 4> parameters = {};
  core::Point position = {};
  double altitude_m = 0;
};

void append_mission_item(MissionDocument& document, const MissionItem& item) {
  const bool is_current = document.item_count == 0;
  QByteArrayList fields{QByteArray::number(qulonglong{document.item_count++}),
                        is_current ? "1" : "0", QByteArray::number(static_cast<int>(item.frame)),
                        QByteArray::number(static_cast<int>(item.command))};
  for (const double parameter : item.parameters) fields << QByteArray::number(parameter);
  const char* const autocontinue = "1";
  fields << QByteArray::number(item.position.y, 'f', 8)
         << QByteArray::number(std::remainder(item.position.x, 360), 'f', 8)
         << QByteArray::number(item.altitude_m) << autocontinue;
  document.content += fields.join('\t') + '\n';
}

core::Point to_mavlink_units(core::Point degrees) {
  return {std::round(degrees.x * 1e7), std::round(degrees.y * 1e7)};
}

}  // namespace

MissionDocument serialize_mission(std::span<const MissionWaypoint> waypoints,
                                  const MissionOptions& options) {
  using enum MavCommand;
  MissionDocument document{"QGC WPL 110\n"};
  if (waypoints.empty()) return document;
  const auto append_position = [&](MavCommand command, core::Point position) {
    append_mission_item(document,
                        {MavFrame::global_relative_alt, command, {}, position, options.altitude_m});
  };
  const core::Point home = waypoints.front().position;
  append_mission_item(document, {MavFrame::global, nav_waypoint, {}, home});
  if (options.altitude_m > 0) append_position(nav_takeoff, home);
  if (options.speed_m_per_s) {
    constexpr double kGroundSpeedType = 1;
    constexpr double kThrottleUnchanged = -1;
    append_mission_item(document, {MavFrame::mission,
                                   do_change_speed,
                                   {kGroundSpeedType, *options.speed_m_per_s, kThrottleUnchanged}});
  }
  bool is_reverse = false;
  const auto set_reverse = [&](bool value) {
    if (value == is_reverse) return;
    is_reverse = value;
    append_mission_item(document, {MavFrame::mission, do_set_reverse, {value ? 1.0 : 0.0}});
  };
  std::optional<core::Point> previous_position;
  for (const MissionWaypoint& waypoint : waypoints) {
    if (previous_position == to_mavlink_units(waypoint.position)) continue;
    previous_position = to_mavlink_units(waypoint.position);
    set_reverse(waypoint.is_reverse);
    append_position(nav_waypoint, waypoint.position);
    ++document.waypoint_count;
  }
  set_reverse(false);
  return document;
}

}  // namespace wayfield
