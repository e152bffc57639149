//! Has the program rebuilt when a file is added to the game that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=assets");
}
