// The steps that each number takes to reach 1.
#[no_mangle]
pub unsafe extern "C" fn steps(n: usize, starts: *const u32, counts: *mut u32) {
    count(std::slice::from_raw_parts(starts, n), std::slice::from_raw_parts_mut(counts, n));
}

#[inline(never)]
fn count(starts: &[u32], counts: &mut [u32]) {
    for (start, count) in starts.iter().zip(counts) {
        let (mut value, mut steps) = (*start + 1000, 0);
        while value > 1 {
            value = if value % 2 == 0 { value / 2 } else { 3 * value + 1 };
            steps += 1;
        }
        *count = steps;
    }
}
