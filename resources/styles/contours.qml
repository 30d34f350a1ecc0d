<qgis version="3.22.0" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="categorizedSymbol" attr="major">
    <categories>
      <category symbol="0" value="1" label="Major contour" render="true"/>
      <category symbol="1" value="0" label="Minor contour" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="70,35,10,255" type="QString"/>
            <Option name="line_width" value="0.5" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="70,35,10,255" type="QString"/>
            <Option name="line_width" value="0.25" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
  <labeling type="simple">
    <settings>
      <text-style fieldName="elevation" fontSize="8" fontWeight="63" textColor="70,35,10,255">
        <text-buffer bufferDraw="1" bufferSize="0.5" bufferColor="255,255,255,255"/>
      </text-style>
      <placement placement="2" placementFlags="1" priority="3"/>
      <rendering minFeatureSize="15" obstacle="0"/>
    </settings>
  </labeling>
</qgis>
