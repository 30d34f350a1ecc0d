#include "processing/output/raster_warp.h"

#include <gdal_priv.h>
#include <gdalwarper.h>

#include <QFileInfo>
#include <memory>
#include <new>

#include "processing/output/geotiff_writer.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

GDALDriver& get_gdal_driver(const char* name) {
  return *GetGDALDriverManager()->GetDriverByName(name);
}

/// Returns FALSE, which aborts the GDAL operation, once cancellation is requested.
int CPL_STDCALL poll_gdal_cancellation(double /*fraction*/, const char* /*message*/,
                                       void* cancellation) {
  return static_cast<const core::CancellationToken*>(cancellation)->is_requested() ? FALSE : TRUE;
}

void* to_progress_argument(const core::CancellationToken& cancellation) {
  return const_cast<core::CancellationToken*>(&cancellation);
}

void write_geotiff_copy(GDALDataset& source, const RasterGrid& grid, const Crs& crs,
                        const QString& path, const core::CancellationToken& cancellation) {
  const GdalErrorScope errors;
  const CPLConfigOptionSetter jpeg_warnings_as_errors("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE",
                                                      true);
  const CPLConfigOptionSetter internal_mask("GDAL_TIFF_INTERNAL_MASK", "YES", true);
  set_georeference(source, grid, crs);
  CPLStringList options;
  for (const char* option :
       {"TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "NUM_THREADS=ALL_CPUS", "BIGTIFF=IF_SAFER"}) {
    options.AddString(option);
  }
  GDALDatasetUniquePtr copy(get_gdal_driver("GTiff").CreateCopy(
      path.toUtf8(), &source, FALSE, options.List(), poll_gdal_cancellation,
      to_progress_argument(cancellation)));
  const bool is_created = copy != nullptr;
  copy.reset();
  errors.throw_if_write_failed(QFileInfo(path).fileName(), is_created);
}

/// A GDALTransformerFunc from output pixels to source pixels. The warper does not need the forward
/// direction, which is reported as failed.
int transform_pixels(void* pixel_transform, int is_output_to_source, int point_count, double* x,
                     double* y, double* /*z*/, int* succeeded) {
  for (int index = 0; index < point_count; ++index) {
    const core::Point source_pixel = (*static_cast<std::function<core::Point(core::Point)>*>(
        pixel_transform))({x[index], y[index]});
    succeeded[index] = is_output_to_source != 0 && is_valid_coordinate(source_pixel) ? TRUE : FALSE;
    x[index] = source_pixel.x;
    y[index] = source_pixel.y;
  }
  return TRUE;
}

}  // namespace

void copy_with_geotransform(const RasterSource& raster, const RasterGrid& grid, const Crs& crs,
                            const QString& path, const core::CancellationToken& cancellation) {
  const GDALDatasetUniquePtr virtual_copy(
      get_gdal_driver("VRT").CreateCopy("", &raster.dataset(), FALSE, nullptr, nullptr, nullptr));
  virtual_copy->SetGCPs(0, nullptr, "");
  write_geotiff_copy(*virtual_copy, grid, crs, path, cancellation);
}

void warp_to_grid(const RasterSource& raster, const RasterGrid& grid, const Crs& crs,
                  const std::function<core::Point(core::Point)>& transform_to_source,
                  const QString& path, const core::CancellationToken& cancellation) {
  const GdalErrorScope errors;
  const CPLConfigOptionSetter jpeg_warnings_as_errors("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE",
                                                      true);
  GDALDataset& source = raster.dataset();
  GDALRasterBand& first_band = *source.GetRasterBand(1);
  const int source_band_count = source.GetRasterCount();
  const bool has_alpha =
      source.GetRasterBand(source_band_count)->GetColorInterpretation() == GCI_AlphaBand;
  const int data_band_count = source_band_count - (has_alpha ? 1 : 0);
  const bool has_output_alpha = !raster.has_signed_data_type();
  const GDALDatasetUniquePtr warped(get_gdal_driver("MEM").Create(
      "", grid.size.width, grid.size.height, data_band_count + (has_output_alpha ? 1 : 0),
      first_band.GetRasterDataType(), nullptr));
  if (!warped) throw std::bad_alloc();

  int has_nodata = FALSE;
  const double source_nodata = first_band.GetNoDataValue(&has_nodata);
  const double nodata = has_nodata != 0 ? source_nodata : GeoTiffWriter::kNodata;
  for (int band_number = 1; band_number <= data_band_count; ++band_number) {
    GDALRasterBand& source_band = *source.GetRasterBand(band_number);
    GDALRasterBand& output_band = *warped->GetRasterBand(band_number);
    output_band.SetColorInterpretation(source_band.GetColorInterpretation());
    output_band.SetColorTable(source_band.GetColorTable());
    output_band.SetScale(source_band.GetScale());
    output_band.SetOffset(source_band.GetOffset());
    if (!has_output_alpha) output_band.SetNoDataValue(nodata);
  }

  const std::unique_ptr<GDALWarpOptions, void (*)(GDALWarpOptions*)> options(
      GDALCreateWarpOptions(), GDALDestroyWarpOptions);
  options->hSrcDS = &source;
  options->hDstDS = warped.get();
  GDALWarpInitDefaultBandMapping(options.get(), data_band_count);
  if (has_nodata != 0) GDALWarpInitSrcNoDataReal(options.get(), nodata);
  if (has_alpha) options->nSrcAlphaBand = source_band_count;
  if (has_output_alpha) {
    options->nDstAlphaBand = data_band_count + 1;
    warped->GetRasterBand(data_band_count + 1)->SetColorInterpretation(GCI_AlphaBand);
  } else {
    GDALWarpInitDstNoDataReal(options.get(), nodata);
  }
  // An image pixel is nodata only if all its bands are. Each band of measurements is masked
  // separately.
  for (const char* option : {has_output_alpha ? "INIT_DEST=0" : "INIT_DEST=NO_DATA",
                             has_output_alpha ? "UNIFIED_SRC_NODATA=YES" : "UNIFIED_SRC_NODATA=NO",
                             "SAMPLE_GRID=YES", "XSCALE=1", "YSCALE=1"}) {
    options->papszWarpOptions = CSLAddString(options->papszWarpOptions, option);
  }
  // The values of a mask or a palette are categorical, and must not be interpolated.
  options->eResampleAlg =
      data_band_count == 1 && has_output_alpha ? GRA_NearestNeighbour : GRA_Bilinear;
  std::function<core::Point(core::Point)> pixel_transform = [&](core::Point pixel) {
    return raster.grid().map_to_pixel(transform_to_source(grid.pixel_to_map(pixel)));
  };
  options->pfnTransformer = transform_pixels;
  options->pTransformerArg = &pixel_transform;
  options->pfnProgress = poll_gdal_cancellation;
  options->pProgressArg = to_progress_argument(cancellation);

  GDALWarpOperation warp;
  errors.throw_if_read_failed(
      "INPUT", warp.Initialize(options.get()) == CE_None &&
                   warp.ChunkAndWarpImage(0, 0, grid.size.width, grid.size.height) == CE_None);
  write_geotiff_copy(*warped, grid, crs, path, cancellation);
}

}  // namespace wayfield
