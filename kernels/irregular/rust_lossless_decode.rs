// Rebuilds a losslessly coded image by adding each residual to the median prediction from the pixels to the left, above and between.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[no_mangle]
pub unsafe extern "C" fn decode_plane(width: usize, height: usize, residuals: *const i16, pixels: *mut u16) {
    decode(width, height, from_raw_parts(residuals, width * height), from_raw_parts_mut(pixels, (width + 1) * (height + 1)));
}

fn predict(left: i32, above: i32, corner: i32) -> i32 {
    let (low, high) = (left.min(above), left.max(above));
    if corner >= high {
        low
    } else if corner <= low {
        high
    } else {
        left + above - corner
    }
}

#[inline(never)]
fn decode(width: usize, height: usize, residuals: &[i16], pixels: &mut [u16]) {
    let stride = width + 1;
    for y in 0..height {
        let (above, row) = pixels[y * stride..(y + 2) * stride].split_at_mut(stride);
        for (x, &residual) in residuals[y * width..(y + 1) * width].iter().enumerate() {
            let guess = predict(row[x].into(), above[x + 1].into(), above[x].into());
            row[x + 1] = ((guess + i32::from(residual)) & 0xfff) as u16;
        }
    }
}
