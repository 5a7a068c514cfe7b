// Grows std::vectors of several element types among other allocations, and prints the expected
// counts.
#include "counting.h"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

struct PaddedElement {
    double weight;
    int id;
};

// Has no move constructor, so a vector's growth makes one allocation per element.
struct DeepCopyElement {
    std::unique_ptr<size_t> value;
    explicit DeepCopyElement(size_t initial_value) : value(new size_t(initial_value))
    {
    }
    DeepCopyElement(const DeepCopyElement &other) : value(new size_t(*other.value))
    {
    }
};

template <class Element, class Factory>
inline expected_counts fill_vectors(uint64_t seed, Factory make_element)
{
    expected_counts counts{};
    std::vector<Element> previous_vector;
    for (size_t i = 0; i < 2000; i++) {
        std::vector<Element> elements;
        const size_t length = generate_random_length(&seed);
        while (elements.size() < length) {
            counts.resize_count += elements.size() == elements.capacity();
            elements.push_back(make_element(elements.size()));
        }
        counts.array_count++;
        counts.wasted_bytes += (elements.capacity() - elements.size()) * sizeof(Element);
        escape_pointer(elements.data());
        previous_vector.swap(elements);
    }
    return counts;
}

// `value` is the expression for the element at index `i`.
#define DEFINE_FILL_FUNCTION(name, seed, Element, value)                                           \
    NOINLINE void name()                                                                           \
    {                                                                                              \
        print_expected_counts(#name, fill_vectors<Element>(seed, [](size_t i) { return value; })); \
    }
DEFINE_FILL_FUNCTION(fill_ints, 52, int, static_cast<int>(i))
DEFINE_FILL_FUNCTION(fill_zeros, 53, long, static_cast<long>(i & 0))
DEFINE_FILL_FUNCTION(fill_padded_structs, 54, PaddedElement,
                     (PaddedElement{0.5, static_cast<int>(i)}))
DEFINE_FILL_FUNCTION(fill_strings, 55, std::string, std::string(i % 30, 'a'))
DEFINE_FILL_FUNCTION(fill_pointers, 56, std::unique_ptr<size_t>, std::make_unique<size_t>(i))
DEFINE_FILL_FUNCTION(fill_deep_copies, 57, DeepCopyElement, DeepCopyElement(i))

NOINLINE void allocate_non_array_blocks()
{
    uint64_t seed = 1;
    std::map<size_t, std::unique_ptr<std::string>> names;
    for (size_t i = 0; i < 200000; i++)
        names[draw_uniform(&seed, 500)] =
            std::make_unique<std::string>(draw_uniform(&seed, 100), 'x');
}

} // namespace

int main()
{
    try {
        allocate_non_array_blocks();
        throw std::runtime_error("checks that exception handling works under the profiler");
    } catch (const std::runtime_error &) {
        fill_ints();
        fill_zeros();
        fill_padded_structs();
        fill_strings();
        fill_pointers();
        fill_deep_copies();
    }
}
