<qgis version="3.22.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="paletted" band="1" opacity="1">
      <colorPalette>
        <paletteEntry value="0" color="#000000" alpha="0" label="Wall"/>
        <paletteEntry value="1" color="#00dcff" alpha="150" label="Path"/>
      </colorPalette>
    </rasterrenderer>
  </pipe>
</qgis>
