#ifndef PROTOCOL_WARM_HEAP_H
#define PROTOCOL_WARM_HEAP_H

/*
 * The value of "warm_heap" in meta.json. Change WARM_HEAP_METHOD whenever the behavior of
 * age_heap() changes.
 */
#define WARM_HEAP_METHOD "aged"

#endif
