wayfield_add_module(core raster)

target_link_libraries(core_raster
  PUBLIC
    core_base
    core_geometry
    core_overlay
    OpenCV::imgproc
)

target_sources(core_raster
  PRIVATE
    least_cost_path.cpp
    morphology.cpp
    occupancy_raster.cpp
    polygonize.cpp
    skeleton.cpp
    terrain.cpp
  PUBLIC FILE_SET HEADERS FILES
    grid.h
    grid_traversal.h
    least_cost_path.h
    morphology.h
    occupancy_raster.h
    polygonize.h
    skeleton.h
    statistics.h
    terrain.h
)
