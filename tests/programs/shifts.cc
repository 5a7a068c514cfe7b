/*
 * Misuses std::vector. Usage: shifts SCENARIO LENGTH. With -DFIXED, applies the fix that the
 * profiler recommends. A comment `site: SCENARIO` marks each line that the profiler must report.
 */
#include <algorithm>
#include <cstdio>
#include <deque>
#include <string>
#include <vector>

#ifdef FIXED
template <typename T> using Queue = std::deque<T>;
#else
template <typename T> using Queue = std::vector<T>;
#endif

static size_t erase_integers(size_t length)
{
    Queue<size_t> queue;
    for (size_t i = 0; i < length; i++)
        queue.push_back(i);
    size_t sum = 0;
    while (!queue.empty()) {
        sum += queue.front();
        queue.erase(queue.begin()); // site: erase_integers
    }
    return sum;
}

/* The strings are shifted by a loop of move assignments, with no call of memmove. */
static size_t erase_strings(size_t length)
{
    Queue<std::string> lines(length, "text");
    while (!lines.empty())
        lines.erase(lines.begin()); // site: erase_strings
    return length;
}

static size_t rotate_short_queue(size_t round_count)
{
    std::vector<std::string> lines(4, "text");
    for (size_t i = 0; i < round_count; i++) {
        lines.erase(lines.begin()); // site: rotate_short_queue
        lines.emplace_back("text");
    }
    return lines.size();
}

[[gnu::noinline]] static void add_terms(std::vector<double> &sum, const std::vector<double> &terms)
{
#ifndef FIXED
    sum.reserve(sum.size() + terms.size()); // site: reserve_in_loop
#endif
    sum.insert(sum.end(), terms.begin(), terms.end());
}

static size_t reserve_in_loop(size_t length)
{
    const std::vector<double> terms{1.1, 2.2, 3.3};
    size_t total = 0;
    for (int i = 0; i < 20; i++) {
        std::vector<double> sum;
        for (size_t j = 0; j < length; j++)
            add_terms(sum, terms);
        total += sum.size();
    }
    return total;
}

/* The contents are uniform, so only the sequence of copies shows that this is one string. */
static size_t concatenate_strings(size_t length)
{
    const std::string piece(40, 'x');
    std::string text;
    for (size_t i = 0; i < length; i++)
        // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
        text = text + piece; // site: concatenate_strings
    return text.size();
}

/* The insertion sort inside std::sort calls memmove, but inserts no element into the vector. */
static size_t sort_integers(size_t length)
{
    size_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        std::vector<size_t> values{9, 8, 7, 6, 5, 4, 3, 2, i};
        std::sort(values.begin(), values.end());
        sum += values[0];
    }
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const std::string scenario = argv[1];
    const size_t length = std::stoul(argv[2]);
    size_t checksum = 0;
    if (scenario == "erase_integers")
        checksum = erase_integers(length);
    else if (scenario == "erase_strings")
        checksum = erase_strings(length);
    else if (scenario == "rotate_short_queue")
        checksum = rotate_short_queue(length);
    else if (scenario == "concatenate_strings")
        checksum = concatenate_strings(length);
    else if (scenario == "reserve_in_loop")
        checksum = reserve_in_loop(length);
    else
        checksum = sort_integers(length);
    std::printf("%zu\n", checksum);
}
