target_sources(core_tests
  PRIVATE
    breaklines_test.cpp
    half_edge_view_test.cpp
    snapped_triangulation_test.cpp
    tin_interpolator_test.cpp
    visibility_polygon_test.cpp
)
