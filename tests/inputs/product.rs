// Prints the checksum of a product, its time, and how many threads there are.
#[inline(never)]
fn multiply(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let n: usize = std::env::args().nth(1).map_or(200, |size| size.parse().unwrap());
    let a: Vec<f64> = (0..n * n).map(|i| 1.0 / (i % 13 + 1) as f64).collect();
    let b: Vec<f64> = (0..n * n).map(|i| 1.0 / (i % 7 + 3) as f64).collect();
    let mut c = vec![0.0; n * n];
    let start = std::time::Instant::now();
    multiply(n, &mut c, &a, &b);
    eprintln!("{} ms", start.elapsed().as_millis());
    println!("{:e}", c.iter().sum::<f64>());
    eprintln!("threads {}", std::fs::read_dir("/proc/self/task").unwrap().count());
}
