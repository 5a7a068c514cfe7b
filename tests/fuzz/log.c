/*
 * Fuzzes the analysis of the profiler's log. The input is a list of compactly encoded nodes, so
 * that a mutation often preserves a valid tree.
 */
#include "fuzz.h"
#include "profiler/analyze/analyze.h"
#include "profiler/sampler/shift_loop.h"
#include "report/report.h"

#include <string.h>

constexpr int MAX_NODE_COUNT = 1024;

struct encoded_node {
    uint8_t
        kind; /* Bits 0-2: an index into `kinds`. Bit 3: scale `count`. Bits 6-7: frame flags. */
    uint8_t parent_distance; /* The node's ID minus its parent's ID. */
    uint8_t flags;           /* Bits 0-3: the key flags. Bits 4-7: `slack_bytes`. */
    uint8_t size_shift;
    uint16_t requested_bytes, used_bytes;
    uint8_t count, run_length;
};

/* Decodes `input` into `log->nodes[id]` and its totals. Returns the ID of the next node. */
static uint32_t decode_log_node(struct log *log, uint32_t id, struct encoded_node input)
{
    static const enum log_node_kind kinds[] = {NODE_TEXT,        NODE_FRAME,       NODE_ALLOC_SITE,
                                               NODE_RESIZE_SITE, NODE_FIRST_BLOCK, NODE_RESIZE,
                                               NODE_END,         NODE_SHIFT_GROUP};
    const enum log_node_kind kind = kinds[input.kind % G_N_ELEMENTS(kinds)];
    const unsigned shift = input.size_shift % 32;
    struct log_node *node = &log->nodes[id];
    *node = (struct log_node){
        .key = {.parent_id = id - MIN(id, input.parent_distance),
                .kind = (uint8_t)kind,
                .flags = input.flags % 16,
                .slack_bytes = input.flags / 16,
                .requested_bytes = (uint64_t)input.requested_bytes << shift,
                .used_bytes = (uint64_t)input.used_bytes << (kind == NODE_FIRST_BLOCK ? 0 : shift),
                .run_length = input.run_length},
        .frame_flags = input.kind / 64,
        .count = (uint64_t)input.count << (input.kind & 8 ? 50 : 0),
        .count_at_peak = input.count / 2};
    /* The bits of `requested_bytes` select the totals that are nonzero. */
    for (size_t offset = sizeof *node; offset < get_log_node_slot_count(kind) * sizeof *node;
         offset += sizeof(uint64_t)) {
        const bool is_selected = input.requested_bytes >> (offset / sizeof(uint64_t) % 16) & 1;
        G_STRUCT_MEMBER(uint64_t, node, offset) = is_selected ? (uint64_t)input.count << shift : 0;
    }
    return id + get_log_node_slot_count(kind);
}

/* Decodes `size` bytes of `data` into `log`. Returns the node slot count, including slot 0. */
static uint32_t decode_log(struct log *log, const uint8_t *data, size_t size)
{
    uint32_t node_count = 1;
    while (size >= sizeof(struct encoded_node) && node_count < MAX_NODE_COUNT) {
        struct encoded_node input;
        memcpy(&input, data, sizeof input);
        node_count = decode_log_node(log, node_count, input);
        data += sizeof input;
        size -= sizeof input;
    }
    log->header = (struct log_header){.magic = LOG_MAGIC,
                                      .peak_heap_bytes = 1 << 20,
                                      .process_count = 1,
                                      .file_count = 1,
                                      .node_count = node_count};
    /* Copy any trailing input bytes over the header, to fuzz its validation. */
    if (size < sizeof(struct encoded_node))
        memcpy(&log->header.process_count, data, size);
    return node_count;
}

/*
 * A store_trace_func. Aborts unless the trace reader accepts `contents`. For speed, skips a trace
 * that is longer than MAX_CHECKED_BYTES.
 */
static bool check_trace_is_readable(const char *, GString *contents, void *)
{
    constexpr int MAX_CHECKED_BYTES = 1 << 14;
    if (contents->len > MAX_CHECKED_BYTES)
        return true;
    g_autofree char *spec = g_strconcat(
        "trace:", write_input_file((const uint8_t *)contents->str, contents->len), nullptr);
    g_autoptr(Workload) workload = workload_open(spec, nullptr, nullptr);
    if (!workload || !simulate_workload(workload, 0, nullptr, 0, nullptr))
        abort();
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct log *log;
    if (!log) /* The totals of the last node may extend past MAX_NODE_COUNT. */
        log = g_malloc0(sizeof *log + (MAX_NODE_COUNT + get_log_node_slot_count(NODE_RESIZE_SITE)) *
                                          sizeof *log->nodes);
    const uint32_t node_count = decode_log(log, data, size);

    g_autoptr(GError) error = nullptr;
    g_autoptr(ProfileLog) profile_log =
        profile_log_read(log, MIN(node_count, MAX_NODE_COUNT), &error);
    check_error_contract(profile_log, error);
    if (!profile_log)
        return 0;
    g_autoptr(Run) run = run_new();
    run->metadata.kind = RUN_KIND_RECORD;
    run->profile = (struct profile){.program_name = "fuzz",
                                    .failure = "",
                                    .cpu_ms = 1,
                                    .peak_rss_bytes = 1 << 20,
                                    .peak_heap_bytes = 1 << 20,
                                    .process_count = 1,
                                    .warnings = g_ptr_array_new()};
    g_autoptr(GArray) shift_loops = g_array_new(false, false, sizeof(struct shift_loop));
    analyze_profile_log(profile_log, shift_loops, &run->profile, check_trace_is_readable, nullptr);
    document_free(build_report(run));
    return 0;
}
