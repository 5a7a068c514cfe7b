#include "workload/step_list_writer.h"

#include "util/memory_file.h"

#include <errno.h>
#include <unistd.h>

constexpr int BUFFER_CAPACITY = 1024;
constexpr int MAX_PACKED_COUNT = (1 << 24) - 1; /* The maximum of `grow_packed_step.count`. */

/*
 * The number of leading steps that are never packed, so that each step of a short step list runs in
 * the dedicated loop for its op.
 */
constexpr int INITIAL_UNPACKED_STEP_COUNT = 16;

struct step_list_writer {
    int fd;
    bool fills_to_capacity;
    struct grow_step_list header;
    size_t total_step_count; /* Counts each packed step, unlike `header.step_count`. */
    size_t base_array_index; /* The offset that is added to each step's `array_index`. */
    size_t array_count;
    struct grow_step buffer[BUFFER_CAPACITY];
    size_t buffered_count;
    GArray *packed_steps; /* Of struct grow_packed_step. */
};

static bool flush_step_buffer(struct step_list_writer *writer, GError **error)
{
    const size_t bytes = writer->buffered_count * sizeof(struct grow_step);
    writer->buffered_count = 0;
    return memory_file_append(writer->fd, writer->buffer, bytes, error);
}

static bool append_step_to_buffer(struct step_list_writer *writer, struct grow_step step,
                                  GError **error)
{
    if (writer->buffered_count == BUFFER_CAPACITY && !flush_step_buffer(writer, error))
        return false;
    writer->buffer[writer->buffered_count++] = step;
    writer->header.step_count++;
    return true;
}

static bool is_step_packable(const struct grow_step *step)
{
    if (step->array_count != 1 || MAX(step->round_count, step->count) > MAX_PACKED_COUNT)
        return false;
    switch (step->kind) {
    case GROW_OP_APPEND:
        return true;
    case GROW_OP_EXTEND:
    case GROW_OP_FREE:
    case STEP_READ_ENDS:
        return step->round_count == 1;
    default:
        return false;
    }
}

/*
 * Appends `step` to `writer->packed_steps`, and extends or starts the STEP_PACKED step that runs
 * `step`.
 */
static bool append_packed_step(struct step_list_writer *writer, struct grow_step step,
                               GError **error)
{
    const struct grow_packed_step packed_step = {
        .array_index = step.array_index,
        .kind = step.kind & UINT8_MAX,
        .count = step.round_count * step.count & MAX_PACKED_COUNT,
    };
    g_array_append_val(writer->packed_steps, packed_step);

    /* One STEP_PACKED step must not span the end of the setup. */
    if (writer->header.step_count > writer->header.setup_step_count) {
        struct grow_step *last_step = &writer->buffer[writer->buffered_count - 1];
        if (last_step->kind == STEP_PACKED) {
            last_step->round_count++;
            return true;
        }
    }
    const struct grow_step new_step = {.kind = STEP_PACKED,
                                       .array_count = 1,
                                       .round_count = 1,
                                       .index = writer->packed_steps->len - 1,
                                       .value = step.value};
    return append_step_to_buffer(writer, new_step, error);
}

static void add_step_to_header_totals(struct grow_step_list *header, const struct grow_step *step)
{
    const size_t ops_per_round =
        step->kind == STEP_READ_RANDOM ? 1 : grow_step_get_round_ops(step->kind).op_count;
    header->op_count += step->round_count * step->array_count * ops_per_round;
    header->kind_mask |= grow_step_get_required_kinds(step->kind);
    if (step->kind == GROW_OP_EXTEND)
        header->max_extend_count = grow_max(header->max_extend_count, step->count);
}

static bool serialize_workload_step(void *user_data, const struct grow_step *workload_step,
                                    const struct observation *, GError **error)
{
    struct step_list_writer *writer = user_data;
    struct grow_step step = *workload_step;
    if (step.kind == STEP_END_SETUP) {
        writer->header.setup_step_count = writer->header.step_count;
        writer->header.op_count = 0;
        return true;
    }
    if (step.kind == STEP_NEW_ARRAYS) {
        writer->base_array_index = writer->array_count;
        return true;
    }
    /* An `array_count` of 0 selects every array that exists. */
    if (step.array_count)
        step.array_index += (uint32_t)writer->base_array_index;
    else
        step.array_count = writer->array_count;
    writer->array_count = grow_max(writer->array_count, step.array_index + step.array_count);
    if (!step.round_count || !step.array_count)
        return true;
    add_step_to_header_totals(&writer->header, &step);

    /*
     * Multiplying by STEP_VALUE_STRIDE distributes `step.value` over all of its bits. A workload
     * with a fill step starts at value 1 instead, because the fill continues the first step's
     * sequence 1, 2, 3.
     */
    const size_t stride_count = writer->total_step_count + (writer->fills_to_capacity ? 0 : 1);
    step.value = 1 + stride_count * STEP_VALUE_STRIDE;
    writer->total_step_count++;
    if (writer->total_step_count > INITIAL_UNPACKED_STEP_COUNT && is_step_packable(&step))
        return append_packed_step(writer, step, error);
    return append_step_to_buffer(writer, step, error);
}

/*
 * Writes `writer->buffer` and `writer->packed_steps`, and then overwrites the placeholder header
 * with `writer->header`.
 */
static bool flush_steps_and_write_header(struct step_list_writer *writer, GError **error)
{
    if (!flush_step_buffer(writer, error))
        return false;
    const size_t packed_bytes = writer->packed_steps->len * sizeof(struct grow_packed_step);
    if (!memory_file_append(writer->fd, writer->packed_steps->data, packed_bytes, error))
        return false;
    if (lseek(writer->fd, 0, SEEK_SET) != 0)
        return FAIL(error, EXIT_UNMEASURED, "cannot rewind the step list: %s", g_strerror(errno));
    writer->header.array_count = grow_max(1, writer->array_count);
    return memory_file_append(writer->fd, &writer->header, sizeof writer->header, error);
}

int step_list_write(const struct workload *workload, size_t n, GError **error)
{
    g_autofree struct step_list_writer *writer = g_new0(struct step_list_writer, 1);
    g_autoptr(GArray) packed_steps = g_array_new(false, false, sizeof(struct grow_packed_step));
    writer->packed_steps = packed_steps;
    writer->fills_to_capacity = workload->kind->fills_to_capacity;
    writer->fd = memory_file_new(&writer->header, sizeof writer->header, error);
    if (writer->fd < 0)
        return -1;
    const struct step_sink sink = {.emit_step = serialize_workload_step, .user_data = writer};
    if (!workload->kind->stream_steps(workload, n, &sink, error) ||
        !flush_steps_and_write_header(writer, error)) {
        close(writer->fd);
        return -1;
    }
    return writer->fd;
}
