<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="RuleRenderer" symbollevels="0">
    <rules key="root">
      <rule key="lap" label="lap" filter="kind = 'lap'" symbol="0"/>
      <rule key="pass" label="pass" filter="kind = 'pass'" symbol="1"/>
      <rule key="turn" label="turn" filter="kind = 'turn'" symbol="2"/>
      <rule key="transit" label="transit" filter="kind = 'transit'" symbol="3"/>
      <rule key="reverse" label="reverse gear" filter="direction = 'reverse'" symbol="4"/>
      <rule key="start" label="start" filter="seq = 1" symbol="5"/>
    </rules>
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="22,92,48,255" type="QString"/>
            <Option name="line_width" value="0.45" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
        <layer class="MarkerLine">
          <Option type="Map">
            <Option name="placement" value="centralpoint" type="QString"/>
            <Option name="rotate" value="1" type="QString"/>
          </Option>
          <symbol name="@0@1" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="filled_arrowhead" type="QString"/>
                <Option name="color" value="22,92,48,255" type="QString"/>
                <Option name="outline_style" value="no" type="QString"/>
                <Option name="size" value="2.6" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="1" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="74,160,68,255" type="QString"/>
            <Option name="line_width" value="0.3" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
        <layer class="MarkerLine">
          <Option type="Map">
            <Option name="placement" value="centralpoint" type="QString"/>
            <Option name="rotate" value="1" type="QString"/>
          </Option>
          <symbol name="@1@1" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="filled_arrowhead" type="QString"/>
                <Option name="color" value="74,160,68,255" type="QString"/>
                <Option name="outline_style" value="no" type="QString"/>
                <Option name="size" value="2.6" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="2" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="52,110,200,255" type="QString"/>
            <Option name="line_width" value="0.25" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="3" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="232,140,24,255" type="QString"/>
            <Option name="line_width" value="0.3" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
        <layer class="MarkerLine">
          <Option type="Map">
            <Option name="placement" value="centralpoint" type="QString"/>
            <Option name="rotate" value="1" type="QString"/>
          </Option>
          <symbol name="@3@1" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="filled_arrowhead" type="QString"/>
                <Option name="color" value="232,140,24,255" type="QString"/>
                <Option name="outline_style" value="no" type="QString"/>
                <Option name="size" value="2.6" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="4" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="214,40,40,255" type="QString"/>
            <Option name="line_width" value="0.5" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
          </Option>
        </layer>
      </symbol>
      <symbol name="5" type="line">
        <layer class="MarkerLine" pass="1">
          <Option type="Map">
            <Option name="placement" value="firstvertex" type="QString"/>
            <Option name="rotate" value="1" type="QString"/>
          </Option>
          <symbol name="@5@0" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="circle" type="QString"/>
                <Option name="color" value="255,255,255,255" type="QString"/>
                <Option name="outline_color" value="20,20,20,255" type="QString"/>
                <Option name="outline_width" value="0.6" type="QString"/>
                <Option name="size" value="3.4" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
