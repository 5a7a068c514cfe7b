// Compares libgrow's arrays with other containers on single-array workloads. It uses only libgrow's
// public headers and the harness's heap aging.
extern "C" {
#include "worker/aging.h"
}

#include "require_ok.h"
#include "subjects/containers/llvm_errors.h"

#include <grow/deque.h>
#include <grow/segmented.h>
#include <grow/small.h>

#include <boost/container/small_vector.hpp>
#include <boost/container/vector.hpp>
#include <glib.h>
#include <llvm/ADT/SmallVector.h>
#include <utarray.h>
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <deque>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace
{

const grow_policy *tuned_policy, *doubling_policy;
grow_pool *pool;
uint64_t *arena;

// Returns `*element`. The optimization barrier prevents dead-store elimination of the appends.
uint64_t load_element(const uint64_t *element)
{
    __asm__ volatile("" : : "r"(element) : "memory");
    return *element; // NOLINT(clang-analyzer-core.NullDereference): `size` is never 0.
}

// Each append_to_* function stores the values 0 to `size` - 1 in an empty array, and returns the
// last element. The array's allocation and release are part of the call, except for the arena.
uint64_t append_to_flat_array(size_t size)
{
    grow_array array;
    grow_array_init(&array, tuned_policy, sizeof(uint64_t));
    for (uint64_t i = 0; i < size; i++)
        require_ok_status(GROW_APPEND(&array, uint64_t, i));
    const uint64_t last_element = load_element(&GROW_AT(&array, uint64_t, size - 1));
    grow_array_free(&array);
    return last_element;
}

uint64_t append_to_small_array(size_t size)
{
    GROW_SMALL(uint64_t, 0) array;
    GROW_SMALL_INIT(&array);
    for (uint64_t i = 0; i < size; i++)
        require_ok_status(GROW_SMALL_APPEND(&array, pool, i));
    const uint64_t last_element = load_element(&GROW_SMALL_AT(&array, size - 1));
    GROW_SMALL_FREE(&array, pool);
    return last_element;
}

__attribute__((always_inline)) inline void init_and_fill_segmented_array(grow_segmented *array,
                                                                         size_t size)
{
    grow_segmented_init(array, doubling_policy, sizeof(uint64_t));
    for (uint64_t i = 0; i < size; i++)
        require_ok_status(GROW_SEGMENTED_APPEND(array, uint64_t, i));
}

uint64_t append_to_segmented_array(size_t size)
{
    grow_segmented array;
    init_and_fill_segmented_array(&array, size);
    const uint64_t last_element = load_element(&GROW_SEGMENTED_AT(&array, uint64_t, size - 1));
    grow_segmented_free(&array);
    return last_element;
}

uint64_t append_to_arena(size_t size)
{
    uint64_t *array = arena;
    for (uint64_t i = 0; i < size; i++)
        array[i] = i;
    return load_element(&array[size - 1]);
}

template <class Container> uint64_t append_to_sequence_container(size_t size)
{
    Container array;
    for (uint64_t i = 0; i < size; i++) {
        // NOLINTNEXTLINE(performance-inefficient-vector-operation): the growth is what is measured.
        array.push_back(i);
    }
    return load_element(&array.back());
}

uint64_t append_to_stb_ds(size_t size)
{
    uint64_t *array = nullptr;
    for (uint64_t i = 0; i < size; i++)
        arrput(array, i);
    const uint64_t last_element = load_element(&array[size - 1]);
    arrfree(array);
    return last_element;
}

uint64_t append_to_utarray(size_t size)
{
    const UT_icd element_descriptor = {sizeof(uint64_t), nullptr, nullptr, nullptr};
    UT_array array;
    utarray_init(&array, &element_descriptor);
    for (uint64_t i = 0; i < size; i++)
        utarray_push_back(&array, &i);
    const uint64_t last_element = load_element(static_cast<uint64_t *>(utarray_back(&array)));
    utarray_done(&array);
    return last_element;
}

uint64_t append_to_garray(size_t size)
{
    GArray *array = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t i = 0; i < size; i++)
        g_array_append_val(array, i);
    const uint64_t last_element = load_element(&g_array_index(array, uint64_t, size - 1));
    g_array_free(array, TRUE);
    return last_element;
}

// The containers of the queue and random-read workloads, which access them as struct members. Those
// workloads return `size` - 1 unless they read an incorrect element.
struct PrefilledContainers {
    grow_deque ring;
    grow_segmented segmented;
    std::deque<uint64_t> deque;
} *prefilled;

void prefill_containers(size_t size)
{
    prefilled = new PrefilledContainers;
    init_and_fill_segmented_array(&prefilled->segmented, size);
    grow_deque_init(&prefilled->ring, tuned_policy, sizeof(uint64_t), GROW_LAYOUT_RING);
    for (uint64_t i = 0; i < size; i++) {
        prefilled->deque.push_back(i);
        require_ok_status(GROW_DEQUE_APPEND(&prefilled->ring, uint64_t, i));
    }
}

uint64_t run_ring_queue_workload(size_t size)
{
    grow_deque *ring = &prefilled->ring;
    uint64_t error_sum = 0, first;
    for (uint64_t i = 0; i < size; i++) {
        require_ok_status(GROW_DEQUE_APPEND(ring, uint64_t, i));
        require_ok_status(GROW_DEQUE_POP_FRONT(ring, uint64_t, &first));
        error_sum += first ^ i;
    }
    return size - 1 + error_sum;
}

uint64_t run_std_deque_queue_workload(size_t size)
{
    std::deque<uint64_t> &deque = prefilled->deque;
    uint64_t error_sum = 0;
    for (uint64_t i = 0; i < size; i++) {
        deque.push_back(i);
        error_sum += deque.front() ^ i;
        deque.pop_front();
    }
    return size - 1 + error_sum;
}

template <class GetElement> uint64_t read_random_elements(size_t size, GetElement get_element)
{
    static uint64_t seed;
    uint64_t error_sum = 0, state = seed;
    for (uint64_t i = 0; i < size; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        const size_t index = (state >> 32) * size >> 32;
        error_sum += get_element(index) ^ index;
    }
    seed = state;
    return size - 1 + error_sum;
}

uint64_t read_segmented_elements(size_t size)
{
    return read_random_elements(size, [](size_t index) {
        return GROW_SEGMENTED_AT(&prefilled->segmented, uint64_t, index);
    });
}

uint64_t read_std_deque_elements(size_t size)
{
    return read_random_elements(size, [](size_t index) { return prefilled->deque[index]; });
}

void allocate_arena(size_t size)
{
    const grow_memory *remap = grow_memories[GROW_MOVE_REMAP];
    arena = static_cast<uint64_t *>(
        remap->resize(remap->context, nullptr, size * sizeof *arena, 0, 0, size * sizeof *arena));
}

struct AppendSubject {
    const char *name;
    uint64_t (*run_workload)(size_t size); // Performs `size` ops, and must return `size` - 1.
    void (*prepare_workload)(size_t size); // Optional. Called once per process, before timing.
};

// Returns the time in nanoseconds per op of `subject` at `size`, from the fastest batch after the
// warm-up.
double measure_sample_ns(const AppendSubject &subject, size_t size)
{
    constexpr size_t WARMUP_BATCH_COUNT = 2;
    const size_t repeat_count = 1 + 300000 / size, batch_count = size > 1000000 ? 3 : 22;
    double min_ns = INFINITY;
    if (subject.prepare_workload)
        subject.prepare_workload(size);
    for (size_t batch = 0; batch < batch_count; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (size_t i = 0; i < repeat_count; i++) {
            if (subject.run_workload(size) != size - 1)
                abort();
        }
        std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
        if (batch >= WARMUP_BATCH_COUNT)
            min_ns = std::min(min_ns, elapsed.count());
    }
    return min_ns / static_cast<double>(repeat_count * size);
}

// Returns the median time in nanoseconds per op of `subject` at `size`. Each sample runs in a child
// process, because one subject's heap state would affect the next subject's time.
double measure_median_ns(const AppendSubject &subject, size_t size)
{
    constexpr size_t SAMPLE_COUNT = 3;
    static auto *samples_ns =
        static_cast<double *>(mmap(nullptr, SAMPLE_COUNT * sizeof(double), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        int status = 1;
        if (fork() == 0) {
            age_heap();
            samples_ns[i] = measure_sample_ns(subject, size);
            _exit(0);
        }
        if (wait(&status) < 0 || status != 0)
            abort();
    }
    std::sort(samples_ns, samples_ns + SAMPLE_COUNT);
    return samples_ns[SAMPLE_COUNT / 2];
}

// Prints a table of the time per op of each of `subjects` at sizes up to `max_size`. The last
// column is the geometric mean of a subject's time ratios to the first subject.
void measure_and_print_subject_times(const char *title, size_t max_size,
                                     std::initializer_list<AppendSubject> subjects)
{
    std::vector<size_t> sizes;
    std::printf("%-24s", title);
    for (size_t size = 10; size <= max_size; size *= size < 10000000 ? 10 : 5)
        std::printf("%9zu", sizes.emplace_back(size));
    std::printf("  over the first (geometric mean)\n");
    std::vector<double> baseline_ns(sizes.size());
    for (const AppendSubject &subject : subjects) {
        double log_ratio_sum = 0;
        std::printf("%-24s", subject.name);
        for (size_t i = 0; i < sizes.size(); i++) {
            const double median_ns = measure_median_ns(subject, sizes[i]);
            if (&subject == subjects.begin())
                baseline_ns[i] = median_ns;
            log_ratio_sum += std::log(median_ns / baseline_ns[i]);
            std::printf("%9.3f", median_ns);
        }
        std::printf("  %.2fx\n", std::exp(log_ratio_sum / static_cast<double>(sizes.size())));
    }
    std::puts("");
}

} // namespace

int main()
{
    tuned_policy = grow_policy_find("tuned");
    doubling_policy = grow_policy_find("doubling");
    pool = grow_pool_new(tuned_policy);
    measure_and_print_subject_times(
        "warm ns per append", 50000000,
        {
            {"tuned (inline:0, pool)", append_to_small_array},
            {"tuned", append_to_flat_array},
            {"doubling (segmented)", append_to_segmented_array},
            {"limit", append_to_arena, allocate_arena},
            {"std-vector", append_to_sequence_container<std::vector<uint64_t>>},
            {"std-deque", append_to_sequence_container<std::deque<uint64_t>>},
            {"boost-vector", append_to_sequence_container<boost::container::vector<uint64_t>>},
            {"boost-small-vector",
             append_to_sequence_container<boost::container::small_vector<uint64_t, 8>>},
            {"llvm-small-vector", append_to_sequence_container<llvm::SmallVector<uint64_t, 4>>},
            {"stb-ds", append_to_stb_ds},
            {"utarray", append_to_utarray},
            {"garray", append_to_garray},
        });
    measure_and_print_subject_times(
        "per random read", 10000000,
        {{"doubling (segmented)", read_segmented_elements, prefill_containers},
         {"std-deque", read_std_deque_elements, prefill_containers}});
    measure_and_print_subject_times(
        "per append and head pop", 1000000,
        {{"tuned (ring)", run_ring_queue_workload, prefill_containers},
         {"std-deque", run_std_deque_queue_workload, prefill_containers}});
}
