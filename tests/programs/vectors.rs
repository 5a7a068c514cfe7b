//! Grows `Vec`s among other allocations, and prints the expected counts as counting.h does.

use std::hint::black_box;

/// Advances `seed`, and returns a pseudorandom integer in `0..limit`.
fn draw_uniform(seed: &mut u64, limit: usize) -> usize {
    *seed = seed
        .wrapping_mul(6364136223846793005)
        .wrapping_add(1442695040888963407);
    (*seed >> 33) as usize % limit
}

#[inline(always)]
fn fill_vectors<Element>(function_name: &str, make_element: fn(usize) -> Element) {
    let (mut seed, mut resize_count, mut wasted_bytes) = (1, 0, 0);
    let array_count = 3000;
    for _ in 0..array_count {
        let mut elements = Vec::new();
        let max_length = 2 << draw_uniform(&mut seed, 10);
        for i in 0..1 + draw_uniform(&mut seed, max_length) {
            resize_count += usize::from(elements.len() == elements.capacity());
            elements.push(make_element(i));
        }
        wasted_bytes += (elements.capacity() - elements.len()) * std::mem::size_of::<Element>();
        black_box((elements, Box::new(seed)));
    }
    println!("{function_name},{array_count},{resize_count},{wasted_bytes}");
}

#[inline(never)]
fn fill_words() {
    fill_vectors("fill_words", |i| i as u64);
}

#[inline(never)]
fn fill_bytes() {
    fill_vectors("fill_bytes", |i| (i % 100) as u8);
}

fn main() {
    fill_words();
    fill_bytes();
}
