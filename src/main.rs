//! The `glyphstage` program: the command line, with the bundled game.

fn main() -> std::process::ExitCode {
    glyphstage::run(glyphstage::embed_assets!(), ())
}
