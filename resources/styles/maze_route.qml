<qgis version="3.22.0" styleCategories="Symbology">
  <renderer-v2 type="singleSymbol">
    <symbols>
      <symbol name="0" type="line">
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="255,255,255,255" type="QString"/>
            <Option name="line_width" value="1.6" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
            <Option name="capstyle" value="round" type="QString"/>
          </Option>
        </layer>
        <layer class="SimpleLine">
          <Option type="Map">
            <Option name="line_color" value="209,31,31,255" type="QString"/>
            <Option name="line_width" value="1.0" type="QString"/>
            <Option name="joinstyle" value="round" type="QString"/>
            <Option name="capstyle" value="round" type="QString"/>
          </Option>
        </layer>
        <layer class="MarkerLine">
          <Option type="Map">
            <Option name="placement" value="firstvertex" type="QString"/>
            <Option name="rotate" value="0" type="QString"/>
          </Option>
          <symbol name="@0@2" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="circle" type="QString"/>
                <Option name="size" value="4.5" type="QString"/>
                <Option name="color" value="26,140,58,255" type="QString"/>
                <Option name="outline_color" value="255,255,255,255" type="QString"/>
                <Option name="outline_width" value="0.5" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
        <layer class="MarkerLine">
          <Option type="Map">
            <Option name="placement" value="lastvertex" type="QString"/>
            <Option name="rotate" value="0" type="QString"/>
          </Option>
          <symbol name="@0@3" type="marker">
            <layer class="SimpleMarker">
              <Option type="Map">
                <Option name="name" value="star" type="QString"/>
                <Option name="size" value="7.5" type="QString"/>
                <Option name="color" value="209,31,31,255" type="QString"/>
                <Option name="outline_color" value="255,255,255,255" type="QString"/>
                <Option name="outline_width" value="0.5" type="QString"/>
              </Option>
            </layer>
          </symbol>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>
