// The five application workloads as ordinary C++ code, without step lists or heap aging. Prints CSV
// with the median CPU time of each workload in milliseconds.
//
//   application-benchmark [--fresh] [--small-pages] [--pinned] [--scale=N] [--seed=N] [SUBJECT...]
//
// By default, a sample is one process that runs all five workloads WARM_ITERATION_COUNT times, and
// reports the minimum time of each. With --fresh, each workload has its own process, which reports
// the mean of COLD_ITERATION_COUNT iterations and the increase in peak RSS. With --pinned, one
// array in the pool outlives all workloads. --small-pages disables transparent huge pages.
#include "../workload/distributions.h"
#include "application_containers.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <getopt.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

constexpr size_t WORKLOAD_COUNT = 5;
constexpr size_t WARM_ITERATION_COUNT = 6;
constexpr size_t COLD_ITERATION_COUNT = 4;
constexpr size_t SAMPLE_COUNT = 9;

struct {
    int is_cold, disables_huge_pages, pins_array; // getopt_long() requires int flags.
    size_t scale = 1, seed;
} options;

// The workloads' inputs, which are generated before any timing.
std::vector<uint32_t> node_lengths, scratch_lengths, string_piece_counts, piece_bytes, index_keys,
    table_row_counts;

// Appends sizes from `draw_size` to `sizes` until they sum to `total_size`, truncating the last.
template <class DrawSize>
void generate_sizes(std::vector<uint32_t> &sizes, size_t total_size, DrawSize draw_size)
{
    sizes.reserve(2 * total_size); // Reallocation would free large blocks, which ages the heap.
    for (size_t remaining_size = total_size; remaining_size;) {
        const size_t size = std::min(remaining_size, draw_size());
        sizes.push_back(static_cast<uint32_t>(size));
        remaining_size -= size;
    }
}

void generate_workload_inputs()
{
    const uint64_t seed = WORKLOAD_COUNT * options.seed;
    rng tree_rng{seed + 1}, scratch_rng{seed + 2}, strings_rng{seed + 3}, index_rng{seed + 4},
        columns_rng{seed + 5};
    generate_sizes(node_lengths, options.scale * TREE_ELEMENT_COUNT,
                   [&] { return draw_node_length(&tree_rng); });
    generate_sizes(scratch_lengths, options.scale * SCRATCH_ELEMENT_COUNT,
                   [&] { return draw_scratch_length(&scratch_rng); });

    const size_t key_count = options.scale * INDEX_ELEMENT_COUNT;
    string_piece_counts.reserve(options.scale * STRINGS_ELEMENT_COUNT);
    index_keys.reserve(key_count);
    size_t remaining_piece_count = 0;
    generate_sizes(piece_bytes, options.scale * STRINGS_ELEMENT_COUNT, [&] {
        if (!remaining_piece_count) {
            remaining_piece_count = draw_string_piece_count(&strings_rng);
            string_piece_counts.push_back(0);
        }
        remaining_piece_count--;
        string_piece_counts.back()++;
        return draw_string_piece_length(&strings_rng);
    });
    while (index_keys.size() < key_count)
        index_keys.push_back(static_cast<uint32_t>(
            draw_zipf_array_index(&index_rng, get_index_array_count(key_count))));

    const size_t cell_count = options.scale * COLUMNS_ELEMENT_COUNT;
    generate_sizes(table_row_counts, cell_count / TABLE_COLUMN_COUNT,
                   [&] { return draw_table_row_count(&columns_rng, cell_count); });
}

template <class Array> uint64_t sum_elements(std::vector<Array> &arrays)
{
    uint64_t sum = 0;
    for (Array &array : arrays) {
        for (size_t i = 0; i < array.size(); i++)
            sum += array[i];
    }
    return sum;
}

// Returns the sum of the first and last elements of `array`. The barrier prevents dead-store
// elimination.
template <class Array> uint64_t sum_first_and_last_elements(Array &array)
{
    __asm__ volatile("" : : "r"(&array) : "memory");
    return array[0] + array[array.size() - 1];
}

template <class Array> void append_consecutive_integers(Array &array, uint64_t length)
{
    for (uint64_t i = 0; i < length; i++)
        array.push_back(i);
}

template <template <class> class Array> uint64_t run_tree_workload()
{
    std::vector<Array<uint64_t>> nodes(node_lengths.size());
    for (size_t i = 0; i < nodes.size(); i++)
        append_consecutive_integers(nodes[i], node_lengths[i]);
    return sum_elements(nodes);
}

template <template <class> class Array> uint64_t run_scratch_workload()
{
    uint64_t checksum = 0;
    for (size_t i = 0; i + 1 < scratch_lengths.size(); i += 2) {
        Array<uint64_t> first, second;
        append_consecutive_integers(first, scratch_lengths[i]);
        append_consecutive_integers(second, scratch_lengths[i + 1]);
        checksum += sum_first_and_last_elements(first) + sum_first_and_last_elements(second);
    }
    return checksum;
}

template <template <class> class Array> uint64_t run_strings_workload()
{
    static const uint8_t text[] = "some text, in many pieces";
    std::vector<Array<uint8_t>> buffers(string_piece_counts.size());
    const uint32_t *next_piece_bytes = piece_bytes.data();
    for (size_t i = 0; i < buffers.size(); i++) {
        for (uint32_t piece_count = string_piece_counts[i]; piece_count; piece_count--)
            buffers[i].append(text, text + *next_piece_bytes++);
    }
    return sum_first_and_last_elements(buffers[0]) + sum_first_and_last_elements(buffers.back());
}

template <template <class> class Array> uint64_t run_index_workload()
{
    std::vector<Array<uint32_t>> posting_lists(
        get_index_array_count(options.scale * INDEX_ELEMENT_COUNT));
    for (uint32_t i = 0; i < index_keys.size(); i++)
        posting_lists[index_keys[i]].push_back(i);
    return sum_elements(posting_lists);
}

template <template <class> class Array> uint64_t run_columns_workload()
{
    uint64_t checksum = 0;
    for (const uint32_t row_count : table_row_counts) {
        std::array<Array<uint64_t>, TABLE_COLUMN_COUNT> table;
        for (uint64_t row = 0; row < row_count; row++) {
            for (auto &column : table)
                column.push_back(row);
        }
        for (auto &column : table)
            checksum += sum_first_and_last_elements(column);
    }
    return checksum;
}

struct ApplicationSubject {
    const char *name;
    std::array<uint64_t (*)(), WORKLOAD_COUNT> workloads; // Each returns a checksum.
};

template <template <class> class Array>
ApplicationSubject make_application_subject(const char *name)
{
    return {name,
            {run_tree_workload<Array>, run_scratch_workload<Array>, run_strings_workload<Array>,
             run_index_workload<Array>, run_columns_workload<Array>}};
}

// The samples of one subject, which child processes write through shared memory.
struct SubjectResult {
    double cpu_ms[WORKLOAD_COUNT][SAMPLE_COUNT], rss_increase_mib[WORKLOAD_COUNT][SAMPLE_COUNT];
    uint64_t checksums[WORKLOAD_COUNT];
};

// For each workload, the index of its first array in `preallocation.array_bytes`.
size_t first_array_indexes[WORKLOAD_COUNT];

double read_cpu_time_ms()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double read_peak_rss_mib()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

// Runs `subject.workloads[workload]` once, stores its checksum in `result`, and returns its CPU
// time in milliseconds.
double measure_iteration_ms(const ApplicationSubject &subject, size_t workload,
                            SubjectResult &result)
{
    preallocation.next_array_bytes =
        preallocation.array_bytes.data() + first_array_indexes[workload];
    const double start_ms = read_cpu_time_ms();
    result.checksums[workload] = subject.workloads[workload]();
    return read_cpu_time_ms() - start_ms;
}

// Calls `function` in a child process with a new grow_pool and a new PMR pool resource, and waits
// for the child to exit. Aborts if the child fails.
template <class Function> void run_in_child_process(Function function)
{
    int status = 1;
    if (fork() == 0) {
        std::pmr::unsynchronized_pool_resource resource;
        std::pmr::set_default_resource(&resource);
        pool = grow_pool_new(tuned_policy);
        SmallArray0<char> pinned_array;
        if (options.pins_array)
            pinned_array.push_back(1);
        function();
        _exit(0);
    }
    if (wait(&status) < 0 || status != 0)
        abort();
}

void measure_warm_sample(const ApplicationSubject &subject, size_t sample, SubjectResult &result)
{
    run_in_child_process([&] {
        for (size_t iteration = 0; iteration < WARM_ITERATION_COUNT; iteration++) {
            for (size_t workload = 0; workload < WORKLOAD_COUNT; workload++) {
                const double elapsed_ms = measure_iteration_ms(subject, workload, result);
                double &min_ms = result.cpu_ms[workload][sample];
                min_ms = iteration == 0 ? elapsed_ms : std::min(min_ms, elapsed_ms);
            }
        }
    });
}

void measure_cold_sample(const ApplicationSubject &subject, size_t sample, SubjectResult &result)
{
    for (size_t workload = 0; workload < WORKLOAD_COUNT; workload++) {
        run_in_child_process([&] {
            const double initial_rss_mib = read_peak_rss_mib();
            for (size_t iteration = 0; iteration < COLD_ITERATION_COUNT; iteration++)
                result.cpu_ms[workload][sample] +=
                    measure_iteration_ms(subject, workload, result) / COLD_ITERATION_COUNT;
            result.rss_increase_mib[workload][sample] = read_peak_rss_mib() - initial_rss_mib;
        });
    }
}

// Maps `bytes` with `visibility` (MAP_SHARED or MAP_PRIVATE). Aborts if mmap fails.
void *map_anonymous_memory(size_t bytes, int visibility)
{
    void *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, visibility | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        abort();
    return block;
}

// Fills `preallocation` from a dry run of the workloads. The dry run is in a child process, so that
// it does not age the heap that the samples inherit.
void precompute_array_sizes()
{
    const size_t max_array_count = node_lengths.size() + scratch_lengths.size() +
                                   string_piece_counts.size() + index_keys.size() +
                                   TABLE_COLUMN_COUNT * table_row_counts.size();
    // `shared_table` has the index of each workload's first entry, followed by the array sizes.
    const size_t table_length = WORKLOAD_COUNT + max_array_count;
    auto *shared_table =
        static_cast<uint32_t *>(map_anonymous_memory(table_length * sizeof(uint32_t), MAP_SHARED));
    run_in_child_process([&] {
        for (size_t workload = 0; workload < WORKLOAD_COUNT; workload++) {
            shared_table[workload] =
                static_cast<uint32_t>(WORKLOAD_COUNT + preallocation.array_bytes.size());
            make_application_subject<SizeRecordingVector>("").workloads[workload]();
        }
        std::copy(preallocation.array_bytes.begin(), preallocation.array_bytes.end(),
                  shared_table + WORKLOAD_COUNT);
    });
    preallocation.array_bytes.assign(shared_table, shared_table + table_length);
    std::copy(shared_table, shared_table + WORKLOAD_COUNT, first_array_indexes);
    preallocation.arena_top = static_cast<char *>(map_anonymous_memory(
        options.scale * COLUMNS_ELEMENT_COUNT * sizeof(uint64_t), MAP_PRIVATE));
}

// Measures SAMPLE_COUNT samples of each subject, in round-robin order, into `results`. Aborts if
// the subjects' checksums differ.
void measure_subjects(const std::vector<ApplicationSubject> &subjects, SubjectResult *results)
{
    for (size_t sample = 0; sample < SAMPLE_COUNT; sample++) {
        for (size_t i = 0; i < subjects.size(); i++) {
            if (options.is_cold)
                measure_cold_sample(subjects[i], sample, results[i]);
            else
                measure_warm_sample(subjects[i], sample, results[i]);
            if (memcmp(results[i].checksums, results[0].checksums, sizeof results[0].checksums) !=
                0)
                abort();
        }
    }
}

// Sorts each row of `samples` in place, and prints the row medians as CSV fields.
void print_sample_medians(double (&samples)[WORKLOAD_COUNT][SAMPLE_COUNT])
{
    for (auto &workload_samples : samples) {
        std::sort(workload_samples, workload_samples + SAMPLE_COUNT);
        std::printf(",%.3f", workload_samples[SAMPLE_COUNT / 2]);
    }
}

void print_results_csv(const std::vector<ApplicationSubject> &subjects, SubjectResult *results)
{
    std::printf("subject,tree,scratch,strings,index,columns%s\n",
                options.is_cold ? ",tree_mib,scratch_mib,strings_mib,index_mib,columns_mib" : "");
    for (size_t i = 0; i < subjects.size(); i++) {
        std::printf("%s", subjects[i].name);
        print_sample_medians(results[i].cpu_ms);
        if (options.is_cold)
            print_sample_medians(results[i].rss_increase_mib);
        std::puts("");
    }
}

// Parses `argv` into `options`. Prints an error and returns false if an option is invalid.
bool parse_options(int argc, char **argv)
{
    const option long_options[] = {{"fresh", no_argument, &options.is_cold, 1},
                                   {"small-pages", no_argument, &options.disables_huge_pages, 1},
                                   {"pinned", no_argument, &options.pins_array, 1},
                                   {"scale", required_argument, nullptr, 'n'},
                                   {"seed", required_argument, nullptr, 's'},
                                   {}};
    while (true) {
        const int option_code = getopt_long(argc, argv, "", long_options, nullptr);
        if (option_code == -1)
            break;
        if (option_code == '?')
            return false;
        if (option_code == 'n')
            options.scale = strtoul(optarg, nullptr, 10);
        else if (option_code == 's')
            options.seed = strtoul(optarg, nullptr, 10);
    }
    if (!options.scale) {
        (void)std::fputs("--scale must be a positive integer\n", stderr);
        return false;
    }
    return true;
}

// Returns the subjects named in [`names_begin`, `names_end`), or all if that range is empty.
std::vector<ApplicationSubject> select_subjects(char **names_begin, char **names_end)
{
    std::vector<ApplicationSubject> subjects = {
        make_application_subject<Vector>("std-vector"),
        make_application_subject<PmrVector>("std-pmr-vector"),
        make_application_subject<Utarray>("utarray"),
        make_application_subject<InlinedVector>("absl-inlined-vector"),
        make_application_subject<SmallVector>("llvm-small-vector"),
        make_application_subject<TunedArray>("tuned"),
        make_application_subject<SmallArray0>("inline:0"),
        make_application_subject<SmallArray2>("inline:2"),
        make_application_subject<PreallocatedArray>("limit"),
    };
    if (names_begin == names_end)
        return subjects;
    const auto is_excluded = [&](const ApplicationSubject &subject) {
        return std::none_of(names_begin, names_end,
                            [&](const char *name) { return strcmp(name, subject.name) == 0; });
    };
    subjects.erase(std::remove_if(subjects.begin(), subjects.end(), is_excluded), subjects.end());
    return subjects;
}

} // namespace

int main(int argc, char **argv)
{
    if (!parse_options(argc, argv))
        return 2;
    if (options.disables_huge_pages && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0)
        return 2;
    const std::vector<ApplicationSubject> subjects = select_subjects(argv + optind, argv + argc);
    auto *results = static_cast<SubjectResult *>(
        map_anonymous_memory(subjects.size() * sizeof(SubjectResult) + 1, MAP_SHARED));
    tuned_policy = grow_policy_find("tuned");
    generate_workload_inputs();
    precompute_array_sizes();
    if (!options.is_cold) {
        // Frees a large block, as a program does after reading a file. Otherwise glibc's dynamic
        // mmap and trim thresholds would depend on the size of each subject's vector of tree nodes.
        void *volatile file_buffer = malloc(30 << 20);
        free(file_buffer);
    }
    measure_subjects(subjects, results);
    print_results_csv(subjects, results);
}
