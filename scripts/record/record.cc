// Prints a trace of the capacities of this standard library's std::vector:
//   c++ record.cc -o record && ./record | growbench verify -
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

using Vector = std::vector<std::int64_t>;

constexpr int ARRAY_COUNT = 250;
constexpr int OPS_PER_ARRAY = 10;

// Returns a pseudorandom integer in [0, `bound`). The fixed seed makes the trace reproducible.
static std::size_t generate_random_integer(std::size_t bound)
{
    static std::mt19937 rng(1); // NOLINT(bugprone-random-generator-seed)
    return rng() % bound;
}

// Applies one random operation to `elements`, and prints its op,count,index CSV fields.
static void apply_random_op(Vector &elements)
{
    const std::size_t max_counts[] = {1, 4, 40, 400};
    const std::size_t count = 1 + generate_random_integer(max_counts[generate_random_integer(4)]);
    const std::size_t removal_count = std::min(count, elements.size());
    switch (generate_random_integer(8)) {
    case 0:
        for (std::size_t i = 0; i < count; i++)
            elements.insert(elements.begin(), 0);
        std::printf("insert,%zu,0", count);
        break;
    case 1:
        elements.insert(elements.end(), count, 0);
        std::printf("extend,%zu,", count);
        break;
    case 2:
        for (std::size_t i = 0; i < removal_count; i++)
            elements.pop_back();
        std::printf("pop,%zu,", removal_count);
        break;
    case 3:
        elements.erase(elements.begin(),
                       elements.begin() + static_cast<std::ptrdiff_t>(removal_count));
        std::printf("remove,%zu,0", removal_count);
        break;
    case 4:
        elements.reserve(elements.size() + count);
        std::printf("reserve,%zu,", elements.size() + count);
        break;
    case 5:
        elements.shrink_to_fit();
        std::printf("shrink,0,");
        break;
    default:
        for (std::size_t i = 0; i < count; i++)
            elements.push_back(0);
        std::printf("append,%zu,", count);
    }
}

int main()
{
    std::printf("# runtime=std::vector\n# elem_size=8\narray,op,count,index,size,capacity\n");
    for (int array_id = 0; array_id < ARRAY_COUNT; array_id++) {
        Vector elements(generate_random_integer(2) * generate_random_integer(100));
        std::printf("a%d,new,%zu,,%zu,%zu\n", array_id, elements.size(), elements.size(),
                    elements.capacity());
        for (int i = 0; i < OPS_PER_ARRAY; i++) {
            std::printf("a%d,", array_id);
            apply_random_op(elements);
            std::printf(",%zu,%zu\n", elements.size(), elements.capacity());
        }
        std::printf("a%d,free,0,,,\n", array_id);
    }
}
