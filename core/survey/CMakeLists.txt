wayfield_add_module(core survey)

target_link_libraries(core_survey
  PUBLIC
    core_base
    core_geometry
    core_overlay
    core_sampling
    core_voronoi
  PRIVATE
    Boost::headers
)

target_sources(core_survey
  PRIVATE
    lattice_rows.cpp
    local_variance.cpp
    mean_estimator.cpp
    sample_metrics.cpp
    sample_size.cpp
    sampling_design.cpp
  PUBLIC FILE_SET HEADERS FILES
    lattice_rows.h
    local_variance.h
    mean_estimator.h
    sample_metrics.h
    sample_size.h
    sampling_design.h
)
