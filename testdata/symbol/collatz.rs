mod numbers {
    #[inline(never)]
    pub fn steps(mut n: u64) -> u64 {
        let mut count = 0;
        while n != 1 { n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }; count += 1; } // hot
        count
    }
}

fn main() {
    let low = |n| numbers::steps(n); // first closure
    let high = |n| numbers::steps(n + 500_000); // second closure
    let mut sum = 0;
    for n in 1..500_000 {
        sum += low(n) + high(n);
    }
    println!("{}", sum);
}
