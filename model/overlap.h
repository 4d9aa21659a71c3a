/* The two curves that all of the model's formulas use. */
#ifndef MODEL_OVERLAP_H
#define MODEL_OVERLAP_H

/* The time of two things that run side by side: the longer, plus up to `loss` of it as they come near each other. */
static inline double overlapped(double a, double b, double loss)
{
    double longer = a > b ? a : b, ratio = longer > 0 ? (a + b - longer) / longer : 0;
    return longer * (1 + loss * ratio * ratio * ratio);
}

/* The share of re-read data that is still in a cache of `capacity_bytes` when `footprint_bytes` pass in between. */
static inline double hit_share(double footprint_bytes, double capacity_bytes)
{
    double ratio = footprint_bytes / capacity_bytes;
    return 1 / (1 + ratio * ratio * ratio * ratio);
}

#endif
