// Fills a weighted histogram with the invariant mass of each pair of muons, from the curvatures and slopes of their tracks.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Track {
    curvature: f64,
    tx: f64,
    ty: f64,
}

impl Track {
    fn momentum(&self) -> [f64; 4] {
        let p = 1.2 / self.curvature.abs();
        let pz = p / (1.0 + self.tx * self.tx + self.ty * self.ty).sqrt();
        [(p * p + 0.01116).sqrt(), pz * self.tx, pz * self.ty, pz]
    }
}

#[no_mangle]
pub unsafe extern "C" fn mass_spectrum(n: usize, pairs: *const [Track; 2], weights: *const f64, bins: usize, counts: *mut f64) {
    fill(from_raw_parts(pairs, n), from_raw_parts(weights, n), from_raw_parts_mut(counts, bins), 0.2, 2.5);
}

#[inline(never)]
fn fill(pairs: &[[Track; 2]], weights: &[f64], counts: &mut [f64], low: f64, high: f64) {
    let scale = counts.len() as f64 / (high - low);
    for ([plus, minus], weight) in pairs.iter().zip(weights) {
        let (a, b) = (plus.momentum(), minus.momentum());
        let (e, x, y, z) = (a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]);
        let mass = (e * e - x * x - y * y - z * z).sqrt();
        let efficiency = a[0] * b[0] / ((a[0] + 0.1) * (b[0] + 0.1));
        let bin = (((mass - low) * scale) as usize).min(counts.len() - 1);
        counts[bin] += weight / efficiency;
    }
}
