target_sources(core_tests
  PRIVATE
    contours_test.cpp
    cut_fill_test.cpp
    surface_fixtures.h
)
