// Prints a trace of the capacities of this toolchain's Vec:
//   rustc record.rs && ./record | growbench verify -

const ARRAY_COUNT: usize = 250;
const OPS_PER_ARRAY: usize = 10;

/// A 64-bit linear congruential generator.
struct Rng {
    state: u64,
}

impl Rng {
    /// Returns a pseudorandom integer in `0..bound`.
    fn generate_integer(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }
}

/// Applies one random operation to `elements`, and returns its op,count,index CSV fields.
fn apply_random_op(elements: &mut Vec<i64>, rng: &mut Rng) -> String {
    let max_count = [1, 4, 40, 400][rng.generate_integer(4)];
    let count = 1 + rng.generate_integer(max_count);
    let removal_count = count.min(elements.len());
    match rng.generate_integer(8) {
        0 => {
            (0..count).for_each(|_| elements.insert(0, 0));
            format!("insert,{},0", count)
        }
        1 => {
            elements.extend_from_slice(&vec![0; count]);
            format!("extend,{},", count)
        }
        2 => {
            for _ in 0..removal_count {
                elements.pop();
            }
            format!("pop,{},", removal_count)
        }
        3 => {
            elements.drain(..removal_count);
            format!("remove,{},0", removal_count)
        }
        4 => {
            elements.reserve(count);
            format!("reserve,{},", elements.len() + count)
        }
        5 => {
            elements.shrink_to_fit();
            "shrink,0,".to_string()
        }
        _ => {
            (0..count).for_each(|_| elements.push(0));
            format!("append,{},", count)
        }
    }
}

fn print_row(array_id: usize, op_fields: &str, size: usize, capacity: usize) {
    println!("a{},{},{},{}", array_id, op_fields, size, capacity);
}

fn main() {
    let mut rng = Rng { state: 1 };
    println!("# runtime=Rust Vec\n# elem_size=8\narray,op,count,index,size,capacity");
    for array_id in 0..ARRAY_COUNT {
        let size = rng.generate_integer(2) * rng.generate_integer(100);
        let mut elements = vec![0i64; size];
        print_row(array_id, &format!("new,{},", size), size, elements.capacity());
        for _ in 0..OPS_PER_ARRAY {
            let op_fields = apply_random_op(&mut elements, &mut rng);
            print_row(array_id, &op_fields, elements.len(), elements.capacity());
        }
        println!("a{},free,0,,,", array_id);
    }
}
