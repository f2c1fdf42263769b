// The forces and aligning torque of each tyre that touches the road, by a brush model that grips or slides, with a table of surfaces.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Wheel {
    forward: f32,
    sideways: f32,
    rim_speed: f32,
    load: f32,
}

const FRICTION: [f32; 4] = [1.0, 0.7, 0.45, 0.15];

#[no_mangle]
pub unsafe extern "C" fn tyre_forces(n: usize, wheels: *const Wheel, surface: *const u8, forces: *mut [f32; 3]) {
    brush(from_raw_parts(wheels, n), from_raw_parts(surface, n), from_raw_parts_mut(forces, n), 60000.0, 0.08);
}

#[inline(never)]
fn brush(wheels: &[Wheel], surface: &[u8], forces: &mut [[f32; 3]], stiffness: f32, half_patch: f32) {
    for ((w, &road), out) in wheels.iter().zip(surface).zip(forces) {
        if w.load <= 0.0 {
            *out = [0.0; 3];
            continue;
        }
        let rolling = w.rim_speed.abs().max(0.5);
        let (sx, sy) = ((w.rim_speed - w.forward) / rolling, -w.sideways / rolling);
        let slip = (sx * sx + sy * sy).sqrt().max(1e-6);
        let peak = FRICTION[usize::from(road & 3)] * w.load * (1.1 - 2.5e-5 * w.load);
        let t = stiffness * slip / (3.0 * peak);
        let (force, trail) = if t < 1.0 {
            let (grip, shape) = (1.0 - t, 3.0 - 3.0 * t + t * t);
            (peak * t * shape, half_patch * grip * grip * grip / shape)
        } else {
            (peak * (0.8 + 0.2 / (1.0 + 0.1 * (t - 1.0) * rolling)), 0.0)
        };
        let (fx, fy) = (force * sx / slip, force * sy / slip);
        *out = [fx - 0.012 * w.load, fy, -trail * fy];
    }
}
