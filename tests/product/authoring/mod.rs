//! Whole games in RON: prefabs, changes of scene, faults, and loading again.

mod changes;
mod faults;
mod prefabs;
mod reload;
