// Grows vectors of short strings past a reserved capacity, and prints the expected counts.
#include "counting.h"

#include <string>
#include <vector>

static NOINLINE void fill_vector_past_reserve(expected_counts &counts)
{
    std::vector<std::string> words;
    words.reserve(8);
    while (words.size() < 32)
        words.push_back(std::to_string(words.size() + counts.array_count));
    escape_pointer(words.data());
    counts.array_count++;
    counts.resize_count += 3; // To the capacities 8, 16 and 32.
}

int main()
{
    expected_counts counts{};
    while (counts.array_count < 1000)
        fill_vector_past_reserve(counts);
    print_expected_counts("fill_vector_past_reserve", counts);
}
