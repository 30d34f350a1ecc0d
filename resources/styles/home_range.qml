<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="percent" symbollevels="1">
    <categories>
      <category value="50" symbol="0" label="Core area (50% of use)" render="true"/>
      <category value="95" symbol="1" label="Home range (95% of use)" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill" pass="1">
          <Option type="Map">
            <Option name="color" value="217,95,14,150" type="QString"/>
            <Option name="outline_color" value="153,52,4,255" type="QString"/>
            <Option name="outline_width" value="0.3" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill" pass="0">
          <Option type="Map">
            <Option name="color" value="254,196,79,110" type="QString"/>
            <Option name="outline_color" value="204,122,20,255" type="QString"/>
            <Option name="outline_width" value="0.2" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
