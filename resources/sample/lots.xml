<?xml version="1.0" encoding="UTF-8"?>
<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2">
  <Units><Metric linearUnit="meter" areaUnit="squareMeter"/></Units>
  <CoordinateSystem epsgCode="25832"/>
  <Parcels>
    <Parcel name="Lot 1" area="1823.29">
      <CoordGeom>
        <Line><Start>5623200 412000</Start><End>5623200 412035</End></Line>
        <Curve rot="cw"><Start>5623200 412035</Start><Center>5623200 412050</Center><End>5623215 412050</End></Curve>
        <Line><Start>5623215 412050</Start><End>5623240 412050</End></Line>
        <Line><Start>5623240 412050</Start><End>5623240 412000</End></Line>
        <Line><Start>5623240 412000</Start><End>5623200 412000</End></Line>
      </CoordGeom>
    </Parcel>
    <Parcel name="Lot 2" area="1737.44">
      <CoordGeom>
        <Curve rot="cw"><Start>5623215 412050</Start><Center>5623200 412050</Center><End>5623200 412065</End></Curve>
        <Line><Start>5623200 412065</Start><End>5623200 412100</End></Line>
        <Line><Start>5623200 412100</Start><End>5623220 412100</End></Line>
        <Curve rot="ccw"><Start>5623220 412100</Start><Center>5623220 412080</Center><End>5623240 412080</End></Curve>
        <Line><Start>5623240 412080</Start><End>5623240 412050</End></Line>
        <Line><Start>5623240 412050</Start><End>5623215 412050</End></Line>
      </CoordGeom>
    </Parcel>
  </Parcels>
</LandXML>
