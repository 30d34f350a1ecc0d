wayfield_add_module(core random_walk)

target_link_libraries(core_random_walk
  PUBLIC
    core_geometry
    core_navigation
    core_overlay
    core_partition
    core_raster
    core_sampling
    core_triangulation
)

target_sources(core_random_walk
  PRIVATE
    fillet.cpp
    fillet.h
    habitat.cpp
    home_range.cpp
    movement_models.cpp
    random_walk.cpp
  PUBLIC FILE_SET HEADERS FILES
    habitat.h
    home_range.h
    movement_models.h
    random_walk.h
)
