// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title SavedRolls
/// @notice A bucket of rolls that time refills.
library SavedRolls {
    struct Bucket {
        uint64 saved;
        uint64 nextRefill; // Zero while full.
        uint64 delay; // Halts suffered while full, which put off the next refill.
    }

    uint64 internal constant CAPACITY = 3;
    uint64 private constant REFILL_TIME = 2 hours;
    uint64 private constant HALT_TIME = 2 hours;

    function opening() internal view returns (Bucket memory) {
        return Bucket(1, uint64(block.timestamp) + REFILL_TIME, 0);
    }

    /// @notice The bucket as of now. The functions below expect one that is.
    function refilled(Bucket memory bucket) internal view returns (Bucket memory) {
        while (bucket.saved < CAPACITY && block.timestamp >= bucket.nextRefill) {
            bucket.nextRefill += REFILL_TIME;
            add(bucket);
        }
        return bucket;
    }

    function add(Bucket memory bucket) internal pure {
        if (++bucket.saved == CAPACITY) bucket.nextRefill = 0;
    }

    function take(Bucket memory bucket) internal view {
        if (bucket.saved == CAPACITY) {
            bucket.nextRefill = uint64(block.timestamp) + REFILL_TIME + bucket.delay;
            bucket.delay = 0;
        }
        --bucket.saved;
    }

    function halt(Bucket memory bucket) internal pure {
        if (bucket.saved == CAPACITY) bucket.delay += HALT_TIME;
        else bucket.nextRefill += HALT_TIME;
    }
}
