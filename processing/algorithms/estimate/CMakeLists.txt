target_sources(processing_algorithms
  PRIVATE
    estimate.cpp
    measurement.cpp
    parcel_estimator.cpp
    sample_id_join.cpp
    sample_table.cpp
    surface.cpp
  PUBLIC FILE_SET HEADERS FILES
    measurement.h
    parameters.h
    parcel_estimator.h
    sample_id_join.h
    sample_table.h
    surface.h
)
