// Drops balls and crates into a bin, and lets them settle at 60 steps a second.
#include "common.h"
#include <chipmunk/chipmunk.h>

int main(void) {
  enum { BODIES = 600, COLUMNS = 25, STEPS = 900 };
  cpSpace *space = cpSpaceNew();
  cpSpaceSetGravity(space, cpv(0, -100));
  cpVect corners[] = {{-200, 2000}, {-200, 0}, {200, 0}, {200, 2000}};
  for (int i = 0; i < 3; i++)
    cpShapeSetFriction(cpSpaceAddShape(space, cpSegmentShapeNew(cpSpaceGetStaticBody(space), corners[i], corners[i + 1], 5)), 1);
  cpBody *bodies[BODIES];
  for (int i = 0; i < BODIES; i++) {
    double size = 10 + 2 * centred(), mass = size * size / 100;
    cpBody *body = cpBodyNew(mass, i % 2 ? cpMomentForBox(mass, size, size) : cpMomentForCircle(mass, 0, size / 2, cpvzero));
    bodies[i] = cpSpaceAddBody(space, body);
    cpBodySetPosition(body, cpv(15 * (i % COLUMNS - COLUMNS / 2) + centred(), 30 + 15 * (i / COLUMNS)));
    cpShape *shape = i % 2 ? cpBoxShapeNew(body, size, size, 0) : cpCircleShapeNew(body, size / 2, cpvzero);
    cpShapeSetFriction(cpSpaceAddShape(space, shape), 0.7);
  }
  for (int step = 0; step < STEPS; step++) cpSpaceStep(space, 1.0 / 60);
  for (int i = 0; i < BODIES; i++) {
    cpVect place = cpBodyGetPosition(bodies[i]);
    CHECK(fabs(place.x) < 200 && place.y > 0 && place.y < 300);
    hash(&place, sizeof place);
  }
  return print_hash();
}
