<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="if(reachable, role, 'unreachable')">
    <categories>
      <category symbol="0" value="route" label="Route" render="true"/>
      <category symbol="1" value="loop" label="Loop" render="true"/>
      <category symbol="2" value="dead end" label="Dead end" render="true"/>
      <category symbol="3" value="unreachable" label="Not reachable" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="209,31,31,255" type="QString"/>
            <Option name="line_width" value="0.9" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
            <Option name="capstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="40,110,200,255" type="QString"/>
            <Option name="line_width" value="0.5" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
            <Option name="capstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="2" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="150,105,60,255" type="QString"/>
            <Option name="line_width" value="0.35" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
            <Option name="capstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="3" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="130,130,130,255" type="QString"/>
            <Option name="line_width" value="0.3" type="QString"/>
            <Option name="line_style" value="dot" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
