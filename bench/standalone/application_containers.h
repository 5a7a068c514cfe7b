// The containers that application_benchmark.cc compares. Each is wrapped in the same interface:
// push_back, append, size and operator[].
#ifndef STANDALONE_APPLICATION_CONTAINERS_H
#define STANDALONE_APPLICATION_CONTAINERS_H

#include "../subjects/containers/llvm_errors.h"
#include "require_ok.h"

#include <grow/small.h>

#include <absl/container/inlined_vector.h>
#include <llvm/ADT/SmallVector.h>
#include <utarray.h>

#include <algorithm>
#include <memory_resource>
#include <vector>

inline const grow_policy *tuned_policy;

template <class T> class TunedArray
{
    grow_array array;

  public:
    TunedArray()
    {
        grow_array_init(&array, tuned_policy, sizeof(T));
    }
    ~TunedArray()
    {
        grow_array_free(&array);
    }
    void push_back(T element)
    {
        require_ok_status(GROW_APPEND(&array, T, element));
    }
    void append(const T *first, const T *last)
    {
        require_ok_status(grow_array_extend(&array, first, static_cast<size_t>(last - first)));
    }
    size_t size() const
    {
        return array.size;
    }
    T operator[](size_t index)
    {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no empty array is read.
        return GROW_AT(&array, T, index);
    }
};

inline grow_pool *pool;

template <class T, size_t InlineCapacity> class SmallArray
{
    GROW_SMALL(T, InlineCapacity) array;

  public:
    SmallArray()
    {
        GROW_SMALL_INIT(&array);
    }
    ~SmallArray()
    {
        GROW_SMALL_FREE(&array, pool);
    }
    void push_back(T element)
    {
        require_ok_status(GROW_SMALL_APPEND(&array, pool, element));
    }
    void append(const T *first, const T *last)
    {
        require_ok_status(
            GROW_SMALL_EXTEND(&array, pool, first, static_cast<size_t>(last - first)));
    }
    size_t size() const
    {
        return GROW_SMALL_SIZE(&array);
    }
    T operator[](size_t index)
    {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no empty array is read.
        return GROW_SMALL_AT(&array, index);
    }
};

template <class T> class Utarray
{
    static constexpr UT_icd element_descriptor = {sizeof(T), nullptr, nullptr, nullptr};
    UT_array array;

  public:
    Utarray()
    {
        utarray_init(&array, &element_descriptor);
    }
    ~Utarray()
    {
        utarray_done(&array);
    }
    void push_back(T element)
    {
        utarray_push_back(&array, &element);
    }
    void append(const T *first, const T *last)
    {
        const auto count = static_cast<unsigned>(last - first);
        UT_array source_view = {count, count, element_descriptor,
                                reinterpret_cast<char *>(const_cast<T *>(first))};
        utarray_concat(&array, &source_view);
    }
    size_t size() const
    {
        return utarray_len(&array);
    }
    T operator[](size_t index)
    {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no empty array is read.
        return reinterpret_cast<T *>(array.d)[index];
    }
};

// Adds append() to a standard sequence container.
template <class Base> struct AppendMixin : Base {
    template <class T> void append(const T *first, const T *last)
    {
        this->insert(this->end(), first, last);
    }
};

template <class T> using Vector = AppendMixin<std::vector<T>>;
template <class T> using PmrVector = AppendMixin<std::pmr::vector<T>>;
template <class T> using InlinedVector = AppendMixin<absl::InlinedVector<T, 32 / sizeof(T)>>;
template <class T> using SmallVector = llvm::SmallVector<T, 32 / sizeof(T)>;

template <class T> using SmallArray0 = SmallArray<T, 0>;
template <class T> using SmallArray2 = SmallArray<T, 2>;

// The state that SizeRecordingVector fills in a dry run, and that PreallocatedArray then uses.
inline struct Preallocation {
    std::vector<uint32_t> array_bytes; // The final size of each array, in order of construction.
    const uint32_t *next_array_bytes;  // The entry for the next PreallocatedArray.
    char *arena_top;                   // The next free address of the bump allocator.
} preallocation;

// A vector whose destructor stores its final size in bytes in `preallocation.array_bytes`.
template <class T> class SizeRecordingVector : public Vector<T>
{
    size_t array_index = preallocation.array_bytes.size();

  public:
    SizeRecordingVector()
    {
        preallocation.array_bytes.push_back(0);
    }
    ~SizeRecordingVector()
    {
        preallocation.array_bytes[array_index] = static_cast<uint32_t>(this->size() * sizeof(T));
    }
};

// The subject `limit`, a lower bound on time. It is constructed with its final capacity, so it
// neither checks the capacity nor resizes.
template <class T> class PreallocatedArray
{
    T *first, *last;

  public:
    PreallocatedArray() : first(reinterpret_cast<T *>(preallocation.arena_top)), last(first)
    {
        preallocation.arena_top += *preallocation.next_array_bytes++;
    }
    ~PreallocatedArray()
    {
        preallocation.arena_top =
            std::min(preallocation.arena_top, reinterpret_cast<char *>(first));
    }
    void push_back(T element)
    {
        *last++ = element;
    }
    void append(const T *source_begin, const T *source_end)
    {
        grow_copy_bytes_branchless_(last, source_begin,
                                    static_cast<size_t>(source_end - source_begin) * sizeof(T));
        last += source_end - source_begin;
    }
    size_t size() const
    {
        return static_cast<size_t>(last - first);
    }
    T operator[](size_t index)
    {
        return first[index];
    }
};

#endif
