//! Drains a Vec from its head. Usage: shifts LENGTH. With `--cfg fixed`, uses a VecDeque.

fn main() {
    let length: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    #[cfg(not(fixed))]
    let mut queue: Vec<u64> = (0..length).collect();
    #[cfg(fixed)]
    let mut queue: std::collections::VecDeque<u64> = (0..length).collect();
    let mut sum = 0;
    while !queue.is_empty() {
        #[cfg(not(fixed))]
        let head = queue.remove(0); // site: remove_head
        #[cfg(fixed)]
        let head = queue.pop_front().unwrap();
        sum += head;
    }
    println!("{sum}");
}
