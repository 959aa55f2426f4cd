//! Holds a profile to what the real driver says of its GPU.

use anyhow::{Result, ensure};
use vkcuda::internal::{Device, Features, Profile};

/// What only running a kernel tells, what Intel's shim hides, and what changes no kernel.
const UNCOMPARED: Features = Features::FUSED_FMA_F32
    .union(Features::FUSED_FMA_F64)
    .union(Features::LOW_ADDRESSES)
    .union(Features::HOST_IMPORT)
    .union(Features::SUBGROUP_SIZE_CONTROL)
    .union(Features::MEMORY_BUDGET)
    .union(Features::FAULT_REPORTS);

pub fn check(name: &str) -> Result<()> {
    let (profile, real) = (Profile::named(name)?, Device::get(0)?.capabilities());
    let compared = Features::all() - UNCOMPARED;
    let [claimed, offered] = [profile.features(), real.features].map(|features| features & compared);
    ensure!(
        claimed == offered,
        "only {name} has {:?}, and only the driver has {:?}",
        claimed - offered,
        offered - claimed
    );
    let mut restricted = real.clone();
    profile.restrict(&mut restricted);
    // A profile has the least of its GPUs' limits on sizes.
    restricted.max_allocation_bytes = real.max_allocation_bytes;
    (restricted.features, restricted.max_buffer_bytes) = (real.features, real.max_buffer_bytes);
    ensure!(restricted == *real, "{name} allows {restricted:#?}, but the driver allows {real:#?}");
    ensure!(profile.target().subgroup_size == real.subgroup_size, "{name} has another subgroup size");
    Ok(())
}
