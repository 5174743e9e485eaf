// What the trace of one launch counted. The model turns it into a time.
#pragma once
#include "lab/estimate/card.h"
#include "lab/model/diagnosis.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, MOST_ARRAYS_TOUCHED = 16 };

// Sectors that leave an SM or come to it, and the lines of 128 bytes that they are in.
typedef struct {
    double sectors, lines;
} traffic;

// Of one block. It holds only doubles, so that it can be added up as an array of them.
typedef struct {
    double instructions, lanes;
    double cycles[PIPES]; // for which it keeps each unit of an SM busy
    double barrier_cycles;
    double phases; // stretches between barriers in which it waits for the L2; 0 with no barrier
    // Its slowest warp's time if it had the card to itself, with every load that misses the L1
    // served by the L2, and how many such loads that warp waits for one after another.
    double chain_cycles, chain_trips;

    traffic reads, writes, atomics;
    traffic common;                  // reads that most blocks make, and so may find in the L1
    traffic link_reads, link_writes; // of the host's memory
    double random_lines; // reads that miss the L2 since the data scatters them over a large array
    double far_sectors;  // reads of what it read so long ago that the L2 may have lost it
    double asked_bytes;  // the fewest that would serve its requests
    struct {
        double read, written;
    } bytes[MOST_ARRAYS_TOUCHED]; // each counted once
} block_counts;

typedef struct {
    block_counts block;                   // the mean
    double longest_cycles, longest_trips; // the chain of the slowest block
    double queue_ns;      // of a block's atomics on the busiest place, if all blocks use that
    double lone_queue_ns; // and on the busiest place that only a few do
    int registers;
    size_t static_shared_bytes;
    struct {
        const char *start;
        size_t bytes;
        bool remote;               // it is in the host's memory
    } arrays[MOST_ARRAYS_TOUCHED]; // as in block.bytes
    int array_count;
    bool follows_data; // an address or a branch depends on what was loaded
    bool lacks_rate;   // it uses tensor cores in a way that the card has no constants for
    bool unsure;       // a block was cut short in a loop of unknown length
} launch_counts;

// What one line of the source adds to the counts.
typedef struct {
    double instructions, lanes;
    double load[LIMIT_LAUNCH]; // on each limit, in any unit that is the same for all lines
} line_counts;

void block_counts_add(block_counts *sum, const block_counts *more, double weight);
