// The robust (pseudo-Huber) reprojection error of points seen by a camera with a rational model of lens distortion.
use std::slice::from_raw_parts;

#[repr(C)]
pub struct Camera {
    shift: [f32; 3],
    focal: f32,
    k: [f32; 6],
}

#[no_mangle]
pub unsafe extern "C" fn reprojection(n: usize, camera: *const Camera, points: *const [f32; 3], pixels: *const [f32; 2]) -> f32 {
    cost(&*camera, from_raw_parts(points, n), from_raw_parts(pixels, n))
}

#[inline(never)]
fn cost(camera: &Camera, points: &[[f32; 3]], pixels: &[[f32; 2]]) -> f32 {
    let (t, k) = (&camera.shift, &camera.k);
    points
        .iter()
        .zip(pixels)
        .map(|(p, seen)| {
            let z = p[2] + t[2];
            let (x, y) = ((p[0] - t[0]) / z, (p[1] - t[1]) / z);
            let r2 = x * x + y * y;
            let radial = (1.0 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]))) / (1.0 + r2 * (k[3] + r2 * (k[4] + r2 * k[5])));
            let (du, dv) = (camera.focal * radial * x - seen[0], camera.focal * radial * y - seen[1]);
            2.0 * ((1.0 + du * du + dv * dv).sqrt() - 1.0)
        })
        .sum()
}
