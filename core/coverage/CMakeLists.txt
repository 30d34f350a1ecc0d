wayfield_add_module(core coverage)

target_link_libraries(core_coverage
  PUBLIC
    core_base
    core_geometry
    core_navigation
    core_overlay
    core_tsp
)

target_sources(core_coverage
  PRIVATE
    cell_decomposition.cpp
    circle_cover.cpp
    coverage_planner.cpp
    curved_path.cpp
    curved_planner.cpp
    local_planner.cpp
    ring_tracer.cpp
    roadmap.cpp
    route_sequencer.cpp
    steering.cpp
    swath_fitter.cpp
    swaths.cpp
    uncovered_area.cpp
  PUBLIC FILE_SET HEADERS FILES
    cell_decomposition.h
    circle_cover.h
    coverage_planner.h
    curved_path.h
    curved_planner.h
    line_projection.h
    local_planner.h
    ring_tracer.h
    roadmap.h
    route_sequencer.h
    route_statistics.h
    steering.h
    swath_fitter.h
    swaths.h
    uncovered_area.h
)
