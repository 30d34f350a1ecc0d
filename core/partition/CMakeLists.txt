wayfield_add_module(core partition)

target_link_libraries(core_partition
  PUBLIC
    core_base
    core_geometry
    core_overlay
    core_sampling
    core_triangulation
    core_voronoi
)

target_sources(core_partition
  PRIVATE
    adjacency.cpp
    capacity_constrained_diagram.cpp
    capacity_constrained_diagram.h
    connectivity_repair.cpp
    connectivity_repair.h
    frontage.cpp
    grid_clip.cpp
    polygon_bisection.cpp
    polygon_bisection.h
    polygon_partition.cpp
    strip_partition.cpp
  PUBLIC FILE_SET HEADERS FILES
    adjacency.h
    frontage.h
    grid_clip.h
    polygon_partition.h
    strip_partition.h
)
