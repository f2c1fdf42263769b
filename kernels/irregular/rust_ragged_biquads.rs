// Runs a biquad low-pass filter over each of many clips of different length, packed end to end.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[no_mangle]
pub unsafe extern "C" fn filter_clips(clips: usize, offsets: *const usize, input: *const f32, output: *mut f32) {
    let offsets = from_raw_parts(offsets, clips + 1);
    let total = offsets[clips];
    filter(offsets, from_raw_parts(input, total), from_raw_parts_mut(output, total), [0.0675, 0.135, 0.0675], [-1.143, 0.4128]);
}

#[inline(never)]
fn filter(offsets: &[usize], input: &[f32], output: &mut [f32], b: [f32; 3], a: [f32; 2]) {
    for clip in offsets.windows(2) {
        let (start, end) = (clip[0], clip[1]);
        let (mut s1, mut s2) = (0.0, 0.0);
        for (&x, out) in input[start..end].iter().zip(&mut output[start..end]) {
            let y = b[0] * x + s1;
            s1 = b[1] * x - a[0] * y + s2;
            s2 = b[2] * x - a[1] * y;
            *out = y;
        }
    }
}
