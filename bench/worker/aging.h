#ifndef WORKER_AGING_H
#define WORKER_AGING_H

/*
 * Fragments the heap so that it resembles that of a long-running program. Call it once. It uses
 * only malloc and free, with a fixed seed, so every subject and allocator gets the same requests.
 */
void age_heap(void);

#endif
