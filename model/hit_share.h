/* How much of what is read again is still in a cache. */
#ifndef MODEL_HIT_SHARE_H
#define MODEL_HIT_SHARE_H

/* The share of re-read data that is still in a cache of `capacity_bytes` when `footprint_bytes` pass in between. */
static inline double hit_share(double footprint_bytes, double capacity_bytes)
{
    double ratio = footprint_bytes / capacity_bytes;
    return 1 / (1 + ratio * ratio * ratio * ratio);
}

#endif
