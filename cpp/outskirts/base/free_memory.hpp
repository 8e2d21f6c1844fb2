#pragma once

namespace outskirts {

// Hands the free parts of the heap back to the system. glibc keeps those that lie in its middle, so
// that one stage's peak would add to the next one's.
void release_free_memory();

}  // namespace outskirts
