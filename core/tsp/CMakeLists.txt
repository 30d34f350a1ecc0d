wayfield_add_module(core tsp)

target_link_libraries(core_tsp
  PUBLIC
    core_base
    core_geometry
    core_navigation
    core_triangulation
)

target_sources(core_tsp
  PRIVATE
    array_tour.h
    candidate_lists.cpp
    candidate_lists.h
    distance_cache.cpp
    held_karp.cpp
    heuristic_tour.cpp
    route_plan.cpp
    three_opt.cpp
    tsp.cpp
    tsp_problem.h
  PUBLIC FILE_SET HEADERS FILES
    distance_cache.h
    route_plan.h
    tsp.h
)
