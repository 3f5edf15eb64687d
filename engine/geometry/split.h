/* Breaking a drop into smaller ones of exactly its volume. */
#pragma once

#include "brine_node.h"

enum {
    BRINE_MOST_PIECES = 512
};

#define BRINE_SPLIT_MEMBERS                                                                        \
    double min_count, max_count, min_speed, max_speed, ratio, exponent, spread

typedef struct brine_split {
    BRINE_SPLIT_MEMBERS;
} brine_split;

/* For a record that starts with those members. */
/* clang-format off */
#define BRINE_SPLIT_PARAMETERS(record, most) \
    {BRINE_PARAMETER(record, min_count, BRINE_NUMBER), .initial = {2}, .minimum = 1, .maximum = 256, \
     .doc = "About how many pieces a slow drop makes."}, \
    {BRINE_PARAMETER(record, max_count, BRINE_NUMBER), .initial = {most}, .minimum = 1, \
     .maximum = 256, .doc = "And a fast one."}, \
    {BRINE_PARAMETER(record, min_speed, BRINE_NUMBER), .unit = "m/s", .maximum = 1e6, \
     .doc = "Of a slow one."}, \
    {BRINE_PARAMETER(record, max_speed, BRINE_NUMBER), .unit = "m/s", .initial = {20}, \
     .maximum = 1e6, .doc = "Of a fast one."}, \
    {BRINE_PARAMETER(record, ratio, BRINE_NUMBER), .initial = {4}, .minimum = 1, .maximum = 100, \
     .doc = "The largest piece's radius over the smallest's."}, \
    {BRINE_PARAMETER(record, exponent, BRINE_NUMBER), .initial = {2}, .maximum = 20, \
     .doc = "Their number falls as the radius to minus this."}, \
    {BRINE_PARAMETER(record, spread, BRINE_NUMBER), .initial = {2}, .maximum = 10, \
     .doc = "How many of the drop's radii from its centre they may lie."}
/* clang-format on */

/* A `check` callback for such a record. */
bool brine_check_split(const brine_node *node, brine_error *error);

/* Lengths are in the drop's radii. */
typedef struct brine_pieces {
    size_t count;
    double inflation; /* by which the radii that were drawn have been scaled */
    double radius[BRINE_MOST_PIECES], offset[BRINE_MOST_PIECES][3];
} brine_pieces;

/* The target count at a speed. */
double brine_split_count(const brine_split *split, double speed);

/* A `target` of 1 leaves the drop whole. */
void brine_split_drop(const brine_split *split, double target, uint64_t seed, brine_pieces *pieces);
/* Pushes apart those that overlap, as far as the spread lets it. */
void brine_separate_pieces(const brine_split *split, brine_pieces *pieces);
