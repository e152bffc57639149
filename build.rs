//! Has the program rebuilt when a file is added to a game that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=src/cli/templates");
}
