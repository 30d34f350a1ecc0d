<qgis version="3.22.0" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="singleSymbol">
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="200,200,200,255" type="QString"/>
            <Option name="outline_color" value="50,50,50,255" type="QString"/>
            <Option name="outline_width" value="0.4" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
  <labeling type="simple">
    <settings>
      <text-style isExpression="1" fontSize="9" fontWeight="63" textColor="30,30,30,255"
                  fieldName="with_variable('digits', max(0, 1 - floor(log10(if(ci_high > mean, max(ci_high - mean, abs(mean) / 1e4), abs(mean) / 10)))), concat(format_number(mean, @digits), ' ± ' || format_number(ci_high - mean, @digits)))">
        <text-buffer bufferDraw="1" bufferSize="0.8" bufferColor="255,255,255,255"/>
      </text-style>
      <placement placement="4"/>
    </settings>
  </labeling>
</qgis>
