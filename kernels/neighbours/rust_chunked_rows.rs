// Column sums of a matrix whose rows are the chunks of a flat slice, so that their number is a quotient.
use std::slice::{from_raw_parts, from_raw_parts_mut};

#[no_mangle]
pub unsafe extern "C" fn chunked_sums(rows: usize, columns: usize, sums: *mut f64, a: *const f64) {
    add_rows(columns, from_raw_parts_mut(sums, columns), from_raw_parts(a, rows * columns));
}

#[inline(never)]
fn add_rows(columns: usize, sums: &mut [f64], a: &[f64]) {
    for j in 0..columns {
        for row in a.chunks(columns) {
            sums[j] += row[j];
        }
    }
}
