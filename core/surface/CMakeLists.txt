wayfield_add_module(core surface)

target_link_libraries(core_surface
  PUBLIC
    core_base
    core_geometry
    core_overlay
    core_raster
    core_triangulation
)

target_sources(core_surface
  PRIVATE
    contours.cpp
    cut_fill.cpp
    rasterize.cpp
    snap_polygonize.cpp
    surface.cpp
    terrain_interpolator.cpp
    triangle_overlay.cpp
  PUBLIC FILE_SET HEADERS FILES
    contours.h
    cut_fill.h
    rasterize.h
    snap_polygonize.h
    surface.h
    terrain_interpolator.h
    triangle_overlay.h
)
