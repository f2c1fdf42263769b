// The mean energy of each voiced segment of a recording, where segments have their own start and length.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[repr(C)]
pub struct Segment {
    start: u32,
    len: u32,
    voiced: u32,
}

#[no_mangle]
pub unsafe extern "C" fn energies(n: usize, segments: *const Segment, total: usize, samples: *const f32, out: *mut f32) {
    measure(from_raw_parts(segments, n), from_raw_parts(samples, total), from_raw_parts_mut(out, n));
}

#[inline(never)]
fn measure(segments: &[Segment], samples: &[f32], out: &mut [f32]) {
    for (segment, energy) in segments.iter().zip(out) {
        if segment.voiced != 0 {
            let window = &samples[segment.start as usize..][..segment.len as usize];
            *energy = window.iter().map(|x| x * x).sum::<f32>() / window.len() as f32;
        }
    }
}
