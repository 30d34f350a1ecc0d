<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="categorizedSymbol" attr="if(reachable IS NULL OR reachable, 'corridor', 'unreachable')">
    <categories>
      <category symbol="0" value="corridor" label="Corridor" render="true"/>
      <category symbol="1" value="unreachable" label="Not reachable" render="true"/>
    </categories>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="246,232,195,255" type="QString"/>
            <Option name="outline_color" value="63,107,60,255" type="QString"/>
            <Option name="outline_width" value="0.3" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill">
          <Option type="Map">
            <Option name="color" value="222,222,222,255" type="QString"/>
            <Option name="outline_color" value="140,140,140,255" type="QString"/>
            <Option name="outline_width" value="0.2" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
