<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="position">
    <categories>
      <category value="inside" label="inside" symbol="0" render="true"/>
      <category value="boundary" label="boundary" symbol="1" render="true"/>
      <category value="outside" label="outside" symbol="2" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="marker">
        <layer class="SimpleMarker">
          <Option type="Map">
            <Option name="size" value="1.8" type="QString"/>
            <Option name="color" value="31,120,180,255" type="QString"/>
            <Option name="outline_style" value="no" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="marker">
        <layer class="SimpleMarker">
          <Option type="Map">
            <Option name="size" value="1.8" type="QString"/>
            <Option name="color" value="255,127,0,255" type="QString"/>
            <Option name="outline_style" value="no" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="2" type="marker">
        <layer class="SimpleMarker">
          <Option type="Map">
            <Option name="size" value="1.8" type="QString"/>
            <Option name="color" value="160,160,160,255" type="QString"/>
            <Option name="outline_style" value="no" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
