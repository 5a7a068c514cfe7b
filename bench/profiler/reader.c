#include "profiler/reader.h"

constexpr int MAX_COUNT_BITS = 60;
constexpr int MAX_TEXT_CHUNKS = 64;
constexpr int MAX_RUN_LENGTH_BITS = 64 - LOG_SIZE_BITS;

/* The values that the reader derives for one node. */
struct node_summary {
    uint8_t kind; /* NODE_UNUSED for a skipped node, and for a slot that holds totals. */
    uint8_t depth;
    uint32_t call_site_index; /* The index of the enclosing call site in `call_sites`. */
    uint64_t continued_count; /* The sum of `count` over the node's children. */
};

static bool is_valid_parent_node_kind(enum log_node_kind kind, enum log_node_kind parent_kind)
{
    switch (kind) {
    case NODE_TEXT:
        return parent_kind == NODE_FRAME || parent_kind == NODE_TEXT;
    case NODE_FRAME:
    case NODE_SHIFT_GROUP:
    case NODE_ALLOC_SITE:
    case NODE_RESIZE_SITE:
        return parent_kind == NODE_FRAME;
    case NODE_FIRST_BLOCK:
        return parent_kind == NODE_RESIZE_SITE;
    case NODE_RESIZE:
        return parent_kind == NODE_FIRST_BLOCK || parent_kind == NODE_RESIZE;
    case NODE_END:
        return parent_kind == NODE_FIRST_BLOCK || parent_kind == NODE_RESIZE ||
               parent_kind == NODE_ALLOC_SITE;
    default:
        return false;
    }
}

/* Returns the address of the totals of `site_node`, which are in the slots after the node. */
static const void *get_call_site_totals(const struct log_node *site_node)
{
    return site_node + 1;
}

static bool has_overflowing_field(const struct log_node *node)
{
    return node->key.requested_bytes >> LOG_SIZE_BITS || node->key.used_bytes >> LOG_SIZE_BITS ||
           node->key.run_length >> MAX_RUN_LENGTH_BITS || node->count >> MAX_COUNT_BITS ||
           node->count_at_peak >> MAX_COUNT_BITS;
}

static bool has_overflowing_shift_total(const struct log_shift_totals *totals)
{
    const uint64_t max_sum =
        MAX(totals->shifted_bytes, MAX(totals->distance_bytes, totals->offset_bytes));
    /* A process that is killed while it updates the totals can leave them one shift apart. */
    return totals->count >> MAX_COUNT_BITS || (max_sum >> LOG_SIZE_BITS) > totals->count;
}

/* Returns whether `text_id` is 0 or the ID of a TEXT node before node `id`. */
static bool is_valid_text_id(uint64_t text_id, const struct node_summary *summaries, uint32_t id)
{
    return !text_id || (text_id < id && summaries[text_id].kind == NODE_TEXT);
}

/* Returns whether `key`, the key of the FRAME node `id`, has valid fields for its type. */
static bool is_valid_frame(const struct log_key *key, const struct node_summary *summaries,
                           uint32_t id)
{
    if (key->flags == FRAME_PYTHON_CONTAINER)
        return key->container < PYTHON_CONTAINER_COUNT;
    if (key->flags == FRAME_PYTHON || key->flags == FRAME_PYTHON_LIBRARY)
        return is_valid_text_id(key->path_text_id, summaries, id) &&
               is_valid_text_id(key->name_text_id, summaries, id);
    return key->flags == FRAME_NATIVE || key->flags == FRAME_INTERPRETER;
}

/*
 * Returns whether node `id` has a valid parent and field values. `summaries` must be filled in for
 * every node before `id`.
 */
static bool is_valid_log_node(const struct profile_log *profile_log,
                              const struct node_summary *summaries, uint32_t id)
{
    const struct log_node *node = &profile_log->nodes[id];
    const struct log_key *key = &node->key;
    if (key->parent_id >= id ||
        !is_valid_parent_node_kind(key->kind, summaries[key->parent_id].kind))
        return false;
    if (key->kind != NODE_TEXT && has_overflowing_field(node))
        return false;
    if (get_log_node_slot_count(key->kind) > profile_log->header.node_count - id)
        return false;

    switch (key->kind) {
    case NODE_FRAME:
        return summaries[key->parent_id].depth < LOG_MAX_FRAME_COUNT &&
               is_valid_frame(key, summaries, id);
    case NODE_TEXT:
        return summaries[key->parent_id].depth < MAX_TEXT_CHUNKS;
    case NODE_SHIFT_GROUP:
        return !has_overflowing_shift_total(get_call_site_totals(node));
    case NODE_FIRST_BLOCK:
        return key->alloc_stack_id < id && summaries[key->alloc_stack_id].kind == NODE_FRAME;
    case NODE_ALLOC_SITE:
        const struct log_alloc_totals *totals = get_call_site_totals(node);
        return totals->last_requested_bytes >> LOG_SIZE_BITS == 0;
    default:
        return true;
    }
}

static void add_call_site_node(struct profile_log *profile_log, uint32_t id)
{
    const struct log_node *node = &profile_log->nodes[id];
    struct log_call_site call_site = {.node_id = id, .stack_id = node->key.parent_id};
    if (node->key.kind == NODE_ALLOC_SITE)
        call_site.alloc_totals = get_call_site_totals(node);
    else
        call_site.resize_totals = get_call_site_totals(node);
    g_array_append_val(profile_log->call_sites, call_site);
}

/* Fills in `summaries` and `profile_log->call_sites`. Returns false if any node is invalid. */
static bool parse_log_nodes(struct profile_log *profile_log, struct node_summary *summaries)
{
    summaries[0].kind = NODE_FRAME;
    profile_log->nodes[0] = (struct log_node){.key.kind = NODE_FRAME};
    for (uint32_t id = 1; id < profile_log->header.node_count;
         id += get_log_node_slot_count(profile_log->nodes[id].key.kind)) {
        const struct log_node *node = &profile_log->nodes[id];
        const enum log_node_kind kind = node->key.kind;
        /* A process that is killed while it writes a node leaves the node incomplete. */
        if (kind == NODE_UNUSED ||
            (!node->key.parent_id && kind != NODE_FRAME && kind != NODE_TEXT))
            continue;
        if (!is_valid_log_node(profile_log, summaries, id))
            return false;

        struct node_summary *parent = &summaries[node->key.parent_id];
        summaries[id] = (struct node_summary){.kind = (uint8_t)kind,
                                              .depth = (uint8_t)(parent->depth + 1),
                                              .call_site_index = parent->call_site_index};
        if (kind >= NODE_FIRST_BLOCK)
            parent->continued_count += node->count;
        if (kind == NODE_ALLOC_SITE || kind == NODE_RESIZE_SITE) {
            summaries[id].call_site_index = profile_log->call_sites->len;
            add_call_site_node(profile_log, id);
        }
        if (kind == NODE_SHIFT_GROUP)
            g_array_append_val(profile_log->shift_node_ids, id);
    }
    return true;
}

/*
 * Appends `history` to `call_site->histories`, unless both its `array_count` and its
 * `count_at_peak` are 0.
 */
static void append_nonempty_history(struct log_call_site *call_site, struct array_history history)
{
    if (history.array_count == 0 && history.count_at_peak == 0)
        return;
    if (!call_site->histories)
        call_site->histories = g_array_new(false, false, sizeof history);
    g_array_append_val(call_site->histories, history);
}

/* Returns the number of arrays that reached `node` of `call_site` and have no later node. */
static double count_unfinished_arrays(const struct log_call_site *call_site,
                                      const struct log_node *node,
                                      const struct node_summary *summary)
{
    const struct log_alloc_totals *totals = call_site->alloc_totals;
    if (totals && totals->is_sampled)
        return 0;
    const double reached_count =
        totals ? (double)totals->block_count - (double)totals->resized_count : (double)node->count;
    return MAX(0, reached_count - (double)summary->continued_count);
}

/* Adds the histories whose last node is `id` to the enclosing call site. */
static void add_node_histories(struct profile_log *profile_log, const struct node_summary *summary,
                               uint32_t id)
{
    const struct log_header *header = &profile_log->header;
    const struct log_node *node = &profile_log->nodes[id];
    const struct log_node *parent = &profile_log->nodes[node->key.parent_id];
    struct log_call_site *call_site =
        &g_array_index(profile_log->call_sites, struct log_call_site, summary->call_site_index);
    struct array_history history = {
        .last_node_id = id,
        .count_at_peak = node->peak_epoch == header->peak_epoch ? (double)node->count_at_peak : 0,
        .is_copy_at_peak = parent->key.flags & KEY_COPIED_AT_PEAK && parent->count_at_peak &&
                           parent->peak_epoch == header->peak_epoch};
    if (node->key.kind == NODE_END) {
        history.array_count = (double)node->count;
        append_nonempty_history(call_site, history);
        return;
    }
    if (node->key.kind == NODE_RESIZE && !(node->key.flags & KEY_COPIED_AT_PEAK)) {
        history.is_peak_snapshot = true;
        append_nonempty_history(call_site, history);
    }
    const double unfinished_count = count_unfinished_arrays(call_site, node, summary);
    append_nonempty_history(
        call_site,
        (struct array_history){.last_node_id = id,
                               .array_count = unfinished_count,
                               .count_at_peak = header->process_count == 1 ? unfinished_count : 0});
}

/* Copies and parses the files and nodes of `log`. Returns false if the log is invalid. */
static bool parse_log(struct profile_log *profile_log, const struct log *log, size_t max_node_count)
{
    const struct log_header *header = &profile_log->header;
    if (header->magic != LOG_MAGIC || header->file_count > LOG_MAX_FILES)
        return false;
    if (header->node_count == 0 || header->node_count > max_node_count)
        return false;

    profile_log->files = g_memdup2(log->files, header->file_count * sizeof *log->files);
    for (uint32_t i = 0; i < header->file_count; i++)
        profile_log->files[i].path[sizeof log->files->path - 1] = '\0';

    profile_log->nodes = g_memdup2(log->nodes, header->node_count * sizeof *log->nodes);
    g_autofree struct node_summary *summaries = g_new0(struct node_summary, header->node_count);
    if (!parse_log_nodes(profile_log, summaries))
        return false;
    for (uint32_t id = 1; id < header->node_count; id++) {
        if (summaries[id].kind == NODE_ALLOC_SITE || summaries[id].kind >= NODE_FIRST_BLOCK)
            add_node_histories(profile_log, &summaries[id], id);
    }
    return true;
}

static void clear_log_call_site(void *element)
{
    struct log_call_site *call_site = element;
    g_clear_pointer(&call_site->histories, g_array_unref);
}

struct profile_log *profile_log_read(const struct log *log, size_t max_node_count, GError **error)
{
    g_autoptr(ProfileLog) profile_log = g_new0(struct profile_log, 1);
    /* Validate only copies, since a process that outlives the command still writes to `log`. */
    profile_log->header = log->header;
    profile_log->call_sites = g_array_new(false, false, sizeof(struct log_call_site));
    g_array_set_clear_func(profile_log->call_sites, clear_log_call_site);
    profile_log->shift_node_ids = g_array_new(false, false, sizeof(uint32_t));
    if (!parse_log(profile_log, log, max_node_count))
        return FAIL_NULL(error, EXIT_UNMEASURED,
                         "the profiler's log is corrupt: the program wrote to memory that it does "
                         "not own; check the program with valgrind");
    return g_steal_pointer(&profile_log);
}

void profile_log_free(struct profile_log *profile_log)
{
    g_array_unref(profile_log->call_sites);
    g_array_unref(profile_log->shift_node_ids);
    g_free(profile_log->files);
    g_free(profile_log->nodes);
    g_free(profile_log);
}

bool history_is_unfinished(const struct profile_log *profile_log,
                           const struct array_history *history)
{
    return !history->is_peak_snapshot &&
           profile_log->nodes[history->last_node_id].key.kind != NODE_END;
}

/*
 * Returns a history block of `requested_bytes`. `next_key` is the key of the node that resized or
 * freed the block, or NULL if there is none.
 */
static struct history_block make_history_block(size_t requested_bytes, size_t run_length,
                                               const struct log_key *next_key)
{
    struct history_block block = {.requested_bytes = requested_bytes,
                                  .used_bytes = requested_bytes,
                                  .resize_count = MAX(1, run_length),
                                  .flags = KEY_UNMEASURED};
    if (!next_key)
        return block;
    block.slack_bytes = next_key->slack_bytes;
    block.flags = (uint8_t)(next_key->flags & ~KEY_INHERITED);
    if (!(next_key->flags & KEY_UNMEASURED))
        block.used_bytes = MIN(next_key->used_bytes, requested_bytes + next_key->slack_bytes);
    return block;
}

/*
 * The length of a snapshot's last block at the heap peak is unknown. Estimates it as the midpoint
 * of the block's initial and final lengths.
 */
static void estimate_snapshot_length(struct history_block *blocks, size_t block_count)
{
    struct history_block *last_block = &blocks[block_count - 1];
    const size_t initial_bytes = block_count > 1 ? blocks[block_count - 2].used_bytes : 0;
    const size_t final_bytes = last_block->used_bytes;
    last_block->used_bytes = (MIN(initial_bytes, final_bytes) + final_bytes + 1) / 2;
    last_block->flags |= KEY_APPROXIMATE;
}

void history_read_blocks(const struct profile_log *profile_log, const struct array_history *history,
                         GArray *blocks)
{
    const struct log_node *nodes = profile_log->nodes;
    const struct log_node *node = &nodes[history->last_node_id];
    const struct log_key *next_key = nullptr;
    if (!history_is_unfinished(profile_log, history)) {
        next_key = &node->key;
        node = &nodes[node->key.parent_id];
    }
    if (node->key.kind == NODE_ALLOC_SITE) {
        const struct log_alloc_totals *totals = get_call_site_totals(node);
        const size_t bytes = next_key ? next_key->requested_bytes : totals->last_requested_bytes;
        g_array_set_size(blocks, 1);
        g_array_index(blocks, struct history_block, 0) = make_history_block(bytes, 0, next_key);
        return;
    }

    guint block_count = 1;
    for (const struct log_node *ancestor = node; ancestor->key.kind != NODE_FIRST_BLOCK;
         ancestor = &nodes[ancestor->key.parent_id])
        block_count++;
    g_array_set_size(blocks, block_count);
    struct history_block *elements = &g_array_index(blocks, struct history_block, 0);
    for (guint i = block_count - 1; i > 0; i--) {
        elements[i] = make_history_block(node->key.requested_bytes, node->key.run_length, next_key);
        next_key = &node->key;
        node = &nodes[node->key.parent_id];
    }
    elements[0] = make_history_block(node->key.requested_bytes, 0, next_key);
    elements[0].flags |= node->key.flags & KEY_INHERITED;
    if (history->is_peak_snapshot)
        estimate_snapshot_length(elements, block_count);
}

size_t profile_log_get_frames(const struct profile_log *profile_log, uint32_t stack_id,
                              uint32_t frame_ids[LOG_MAX_FRAME_COUNT])
{
    size_t depth = 0;
    for (uint32_t id = stack_id; id; id = profile_log->nodes[id].key.parent_id)
        depth++;
    size_t index = depth;
    for (uint32_t id = stack_id; id; id = profile_log->nodes[id].key.parent_id)
        frame_ids[--index] = id;
    return depth;
}

char *profile_log_read_text(const struct profile_log *profile_log, uint64_t text_id)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (const struct log_node *node = &profile_log->nodes[text_id]; node->key.kind == NODE_TEXT;
         node = &profile_log->nodes[node->key.parent_id])
        g_string_prepend_len(text, (const char *)&node->key + LOG_TEXT_CHUNK_OFFSET,
                             LOG_TEXT_CHUNK_BYTES);
    return g_utf8_make_valid(text->str, -1);
}
