<qgis version="3.22.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="1" opacity="1" classificationMin="0" classificationMax="1">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" minimumValue="0" maximumValue="1">
          <item value="0" color="#fff5d6" alpha="0"/>
          <item value="0.25" color="#fdc96b" alpha="255"/>
          <item value="0.5" color="#f5843c" alpha="255"/>
          <item value="0.75" color="#d1391f" alpha="255"/>
          <item value="1" color="#7a0a22" alpha="255"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
