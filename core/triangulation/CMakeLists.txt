wayfield_add_module(core triangulation)

target_link_libraries(core_triangulation
  PUBLIC
    core_base
    core_geometry
    core_overlay
  PRIVATE
    CGAL::CGAL
)

target_sources(core_triangulation
  PRIVATE
    breaklines.cpp
    cgal_support.h
    natural_neighbor.cpp
    snapped_triangulation.cpp
    tin_interpolator.cpp
    triangulation.cpp
    visibility_polygon.cpp
  PUBLIC FILE_SET HEADERS FILES
    breaklines.h
    constrained_edges.h
    half_edge_view.h
    natural_neighbor.h
    snapped_triangulation.h
    surface_triangle.h
    tin_interpolator.h
    triangle_locator.h
    triangulation.h
    visibility_polygon.h
)
