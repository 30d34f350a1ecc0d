<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="kind">
    <categories>
      <category value="" symbol="0" label="Primary" render="true"/>
      <category value="reserve" symbol="1" label="Reserve" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="marker">
        <layer class="SimpleMarker">
          <Option type="Map">
            <Option name="name" value="circle" type="QString"/>
            <Option name="size" value="1.8" type="QString"/>
            <Option name="color" value="31,78,121,255" type="QString"/>
            <Option name="outline_color" value="255,255,255,255" type="QString"/>
            <Option name="outline_width" value="0.2" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="marker">
        <layer class="SimpleMarker">
          <Option type="Map">
            <Option name="name" value="triangle" type="QString"/>
            <Option name="size" value="2.4" type="QString"/>
            <Option name="color" value="255,214,153,255" type="QString"/>
            <Option name="outline_color" value="191,87,0,255" type="QString"/>
            <Option name="outline_width" value="0.3" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
