<qgis version="3.22.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="1" opacity="1" classificationMin="0" classificationMax="1">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" minimumValue="0" maximumValue="1">
          <item value="0" color="#000004" alpha="255"/>
          <item value="0.25" color="#51127c" alpha="255"/>
          <item value="0.5" color="#b73779" alpha="255"/>
          <item value="0.75" color="#fc8961" alpha="255"/>
          <item value="1" color="#fcfdbf" alpha="255"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
