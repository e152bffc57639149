//! Every widget and ready-made piece, laid out in `gallery.scene.ron`.
//!
//! Run it with `cargo run --example gallery`, and add `-- --renderer terminal` for glyphs.

mod gallery;

fn main() -> std::process::ExitCode {
    glyphstage::run(gallery::source(), gallery::plugin)
}
