// Sweeps particle flux across a grid for each of several directions, by diamond differences from the left and lower faces.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[no_mangle]
pub unsafe extern "C" fn transport(
    nx: usize, ny: usize, angles: usize, cosines: *const [f64; 2], sigma: *const f64, source: *const f64, flux: *mut f64,
) {
    let n = nx * ny;
    let mut lower = vec![0.0; nx];
    for &[mu, eta] in from_raw_parts(cosines, angles) {
        lower.fill(0.0);
        sweep(nx, ny, mu, eta, from_raw_parts(sigma, n), from_raw_parts(source, n), &mut lower, from_raw_parts_mut(flux, n));
    }
}

#[inline(never)]
fn sweep(nx: usize, ny: usize, mu: f64, eta: f64, sigma: &[f64], source: &[f64], lower: &mut [f64], flux: &mut [f64]) {
    for j in 0..ny {
        let mut left = 0.0;
        for i in 0..nx {
            let cell = j * nx + i;
            let centre = (source[cell] + 2.0 * mu * left + 2.0 * eta * lower[i]) / (sigma[cell] + 2.0 * mu + 2.0 * eta);
            left = (2.0 * centre - left).max(0.0);
            lower[i] = (2.0 * centre - lower[i]).max(0.0);
            flux[cell] += centre;
        }
    }
}
