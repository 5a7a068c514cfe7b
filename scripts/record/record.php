<?php
// Prints a trace of the capacities of this PHP version's packed array:
//   php record.php | growbench verify -
// A step is an [op, count, index] triple. The index is null for ops that have none.

const RANDOM_ARRAY_COUNT = 130;
const STEPS_PER_ARRAY = 11;
// An op that is listed twice is selected with twice the probability.
const OPS = ['append', 'append', 'extend', 'extend', 'insert', 'pop', 'pop_front', 'remove'];

// Returns the capacity after `$steps`, derived from the memory that freeing the array releases:
// 96 bytes plus a power-of-two number of slots, rounded up by the allocator.
function measure_capacity(array $steps): int
{
    $elements = [];
    foreach ($steps as [$op, $count, $index]) {
        apply_op($elements, $op, $count, $index);
    }
    $usage_before_free = memory_get_usage();
    unset($elements);
    $freed_bytes = $usage_before_free - memory_get_usage();
    $slot_bytes = PHP_VERSION_ID >= 80200 ? 16 : 32;
    $slot_count = intdiv($freed_bytes - 96, $slot_bytes);
    return $slot_count < 8 ? 0 : 1 << (strlen(decbin($slot_count)) - 1);
}

function apply_op(array &$elements, string $op, int $count, ?int $index): void
{
    if ($op === 'new' || $op === 'clear') {
        $elements = array_fill(0, $count, 0);
    } elseif ($op === 'extend') {
        array_push($elements, ...array_fill(0, $count, 0));
    } elseif ($op === 'remove') {
        array_splice($elements, $index, $count);
    } else {
        for ($i = 0; $i < $count; $i++) {
            match ($op) {
                'append' => $elements[] = 0,
                'insert' => $index ? array_splice($elements, $index, 0, [0]) : array_unshift($elements, 0),
                'pop' => array_pop($elements),
                'pop_front' => array_shift($elements),
            };
        }
    }
}

// Returns a random step that is valid for an array of `$size` elements.
function generate_random_step(int $size): array
{
    $op = mt_rand(0, 30) ? OPS[mt_rand(0, count(OPS) - 1)] : 'clear';
    $count = mt_rand(1, [1, 4, 40, 400][mt_rand(0, 3)]);
    $removal_count = mt_rand(0, 1) ? min($count, $size) : mt_rand(0, $size);
    return match ($op) {
        'clear' => [$op, 0, null],
        'insert' => [$op, $count, mt_rand(0, 1) * mt_rand(0, $size)],
        'remove' => [$op, $removal_count, mt_rand(0, $size - $removal_count)],
        'pop', 'pop_front' => [$op, $removal_count, null],
        default => [$op, $count, null],
    };
}

// Prints the rows of array `$name`: `$steps`, followed by random steps up to `$step_count` in total.
function print_array_trace(string $name, array $steps, int $step_count): void
{
    $elements = [];
    for ($i = 0; $i < $step_count; $i++) {
        $steps[$i] ??= generate_random_step(count($elements));
        [$op, $count, $index] = $steps[$i];
        apply_op($elements, $op, $count, $index);
        $size = count($elements);
        $capacity = measure_capacity(array_slice($steps, 0, $i + 1));
        echo "$name,$op,$count,$index,$size,$capacity\n";
    }
    echo "$name,free,0,,,\n";
}

mt_srand(1);
echo '# runtime=PHP ', PHP_VERSION, "\n# elem_size=16\narray,op,count,index,size,capacity\n";
print_array_trace('spliced', [['append', 100000, null], ['remove', 99000, 1000]], 2);
print_array_trace('unshifted', [['append', 100000, null], ['pop', 99001, null], ['insert', 1, 0]], 3);
for ($array_id = 0; $array_id < RANDOM_ARRAY_COUNT; $array_id++) {
    print_array_trace("a$array_id", [['new', mt_rand(0, 1) * mt_rand(0, 100), null]], STEPS_PER_ARRAY);
}
