// Returns the principal stresses of each material point that yields to a von Mises surface with saturating hardening.
use std::slice::{from_raw_parts, from_raw_parts_mut};

const SHEAR: f64 = 80e3;

#[no_mangle]
pub unsafe extern "C" fn return_map(n: usize, stress: *mut [f64; 3], strain: *mut f64, material: *const u8, yields: *const f64) {
    update(from_raw_parts_mut(stress, n), from_raw_parts_mut(strain, n), from_raw_parts(material, n), from_raw_parts(yields, 100));
}

#[inline(never)]
fn update(stress: &mut [[f64; 3]], strain: &mut [f64], material: &[u8], yields: &[f64]) {
    for ((s, plastic), &m) in stress.iter_mut().zip(strain).zip(material) {
        let mean = (s[0] + s[1] + s[2]) / 3.0;
        let dev = s.map(|v| v - mean);
        let trial = (1.5 * (dev[0] * dev[0] + dev[1] * dev[1] + dev[2] * dev[2])).sqrt();
        let strength = |e: f64| yields[m as usize] + 150.0 * e / (0.002 + e);
        if trial <= strength(*plastic) {
            continue;
        }
        let mut slip = 0.0;
        for _ in 0..25 {
            let e = *plastic + slip;
            let residual = trial - 3.0 * SHEAR * slip - strength(e);
            if residual.abs() < 1e-10 * trial {
                break;
            }
            slip += residual / (3.0 * SHEAR + 0.3 / ((0.002 + e) * (0.002 + e)));
        }
        let scale = 1.0 - 3.0 * SHEAR * slip / trial;
        *s = dev.map(|v| mean + scale * v);
        *plastic += slip;
    }
}
