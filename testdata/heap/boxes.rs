fn main() {
    for _ in 0..100 {
        let block = vec![1u8; 10_000]; // vector
        unsafe { std::ptr::read_volatile(block.as_ptr()) };
    }
    let lost = Box::leak(Box::new([7u64; 500])); // leaked
    unsafe { std::ptr::read_volatile(lost.as_ptr()) };
}
