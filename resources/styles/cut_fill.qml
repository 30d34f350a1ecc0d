<qgis version="3.22.0" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="categorizedSymbol" attr="kind">
    <categories>
      <category symbol="0" value="cut" label="Cut" render="true"/>
      <category symbol="1" value="fill" label="Fill" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="226,88,62,150" type="QString"/>
            <Option name="outline_color" value="150,40,25,255" type="QString"/>
            <Option name="outline_width" value="0.25" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="62,134,204,150" type="QString"/>
            <Option name="outline_color" value="25,75,135,255" type="QString"/>
            <Option name="outline_width" value="0.25" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
  <labeling type="simple">
    <settings>
      <text-style fieldName="kind || ' ' || format_number(volume_m3, if(volume_m3 &lt; 100, 1, 0)) || ' m³'" isExpression="1" fontSize="9" fontWeight="63" textColor="40,40,40,255">
        <text-buffer bufferDraw="1" bufferSize="0.7" bufferColor="255,255,255,255"/>
      </text-style>
      <placement placement="4" priority="8"/>
    </settings>
  </labeling>
</qgis>
