//! Tests of the whole product. They share one binary, since each would link all of Bevy.

mod actors;
mod architecture;
mod authoring;
mod autotiles;
mod bundled;
mod checkpoints;
mod cli;
mod collision;
mod export;
mod expressions;
mod guest;
mod imports;
mod input;
mod levels;
mod manual;
mod picture;
mod platformer;
mod raster;
mod reading;
mod replay;
mod rules;
mod saves;
mod scenes;
mod seeking;
mod sound;
mod stack;
mod state;
mod stepping;
mod storage;
mod stored;
mod support;
mod templates;
#[cfg(all(unix, feature = "terminal"))]
mod terminal;
mod tiled;
mod timers;
mod translation;
mod turns;
mod tweens;
mod ui;
mod walking;
#[cfg(all(target_os = "linux", feature = "window"))]
mod window;
