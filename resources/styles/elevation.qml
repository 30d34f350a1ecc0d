<qgis version="3.22.0" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="1" opacity="1" classificationMin="0" classificationMax="1">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" minimumValue="0" maximumValue="1">
          <item value="0" color="#5f9e78" alpha="255"/>
          <item value="0.25" color="#a3c585" alpha="255"/>
          <item value="0.5" color="#ece6a8" alpha="255"/>
          <item value="0.75" color="#e0b97c" alpha="255"/>
          <item value="1" color="#bd8460" alpha="255"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
