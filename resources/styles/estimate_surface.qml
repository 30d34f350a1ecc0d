<qgis version="3.22.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="1" opacity="1" classificationMin="0" classificationMax="1">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" minimumValue="0" maximumValue="1">
          <item value="0" color="#f7fac4" alpha="255"/>
          <item value="0.25" color="#b0deaa" alpha="255"/>
          <item value="0.5" color="#5cbab7" alpha="255"/>
          <item value="0.75" color="#3480b2" alpha="255"/>
          <item value="1" color="#2c3e8c" alpha="255"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
