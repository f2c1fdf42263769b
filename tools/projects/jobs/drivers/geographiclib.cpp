// Plans flights on the WGS84 ellipsoid: the shortest route between two places, and its waypoints with their UTM coordinates.
#include "common.h"
#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/GeodesicLine.hpp>
#include <GeographicLib/TransverseMercator.hpp>

int main() {
  using namespace GeographicLib;
  enum { FLIGHTS = 70000, LEGS = 10 };
  for (int flight = 0; flight < FLIGHTS; flight++) {
    double ends[4];
    for (int i = 0; i < 4; i++) ends[i] = (i % 2 ? 180 : 65) * centred();
    GeodesicLine route = Geodesic::WGS84().InverseLine(ends[0], ends[1], ends[2], ends[3]);
    double point[5];
    for (int leg = 1; leg <= LEGS; leg++) {
      route.Position(route.Distance() * leg / LEGS, point[0], point[1], point[2]);
      TransverseMercator::UTM().Forward(6 * floor(point[1] / 6) + 3, point[0], point[1], point[3], point[4]);
      hash(point, sizeof point);
    }
    CHECK(fabs(point[0] - ends[2]) < 1e-9);
  }
  return print_hash();
}
