//! Has the program rebuilt when a file is added to a game that it embeds.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=src/cli/templates");
    // In a package, the plugins are packages of their own, which Cargo fetches.
    println!("cargo::rustc-check-cfg=cfg(has_plugins_folder)");
    if Path::new("plugins").is_dir() {
        println!("cargo::rustc-cfg=has_plugins_folder");
    }
}
