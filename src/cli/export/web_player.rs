//! Builds the program for a browser, and keeps it.

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use super::super::{Failure, tell};
use crate::core::{GameFiles, hash_value};

const TARGET: &str = "wasm32-unknown-unknown";
const NEEDS: &str = "The web player is built once, which takes 5 to 15 minutes, and is then kept. That needs Rust (https://rustup.rs), \
    its target for browsers (`rustup target add wasm32-unknown-unknown`), and a connection to fetch crates.";
/// It is given on the command line, so that a game's own manifest needs nothing.
const PROFILE: [&str; 5] = [
    "inherits='release'",
    "opt-level='s'",
    "lto=true",
    "codegen-units=1",
    "panic='abort'",
];

/// What `wasm-bindgen` writes.
pub(super) struct WebPlayer {
    pub(super) script: Vec<u8>,
    pub(super) wasm: Vec<u8>,
}

impl WebPlayer {
    fn read(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            script: fs::read(folder.join("player.js"))?,
            wasm: fs::read(folder.join("player_bg.wasm"))?,
        })
    }
}

/// The kit's own player if its source is given, and otherwise one with the Rust of this program's game.
pub(super) fn get(kit_source: Option<&GameFiles>) -> Result<WebPlayer, Failure> {
    let users = dirs::cache_dir().ok_or_else(|| {
        Failure::Other("there is no cache folder to keep the web player in".into())
    })?;
    let cache = users.join("glyphstage").join("web");
    let outcome = match kit_source {
        Some(source) => kits_player(&cache, source),
        None => games_player(&cache),
    };
    outcome.map_err(|error| Failure::Other(format!("the web player cannot be built: {error}")))
}

/// Another export waits until the file is dropped.
fn lock(cache: &Path) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    let file = File::create(cache.join("lock"))?;
    file.lock().map(|()| file)
}

fn kits_player(cache: &Path, source: &GameFiles) -> io::Result<WebPlayer> {
    let read = |path: String| Ok((source.read(&path).map_err(io::Error::other)?.to_vec(), path));
    let files = source
        .list("")
        .into_iter()
        .map(read)
        .collect::<io::Result<Vec<_>>>()?;
    let kept = cache.join(format!("kit-{:016x}", hash_value(&files)));
    if let Ok(player) = WebPlayer::read(&kept) {
        return Ok(player);
    }
    tell(NEEDS);
    require_target()?;
    let (_lock, folder) = (lock(cache)?, cache.join("source"));
    // A file that is as it was keeps its time, so that Cargo builds again only what has changed.
    let old = GameFiles::in_folder(&folder);
    for stale in old
        .list("")
        .iter()
        .filter(|path| source.read(path).is_err())
    {
        fs::remove_file(folder.join(stale))?;
    }
    for (bytes, path) in &files {
        if old.read(path).ok().is_none_or(|old| *old != **bytes) {
            let path = folder.join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, bytes)?;
        }
    }
    let mut build = cargo("build", &folder);
    build
        .args([
            "--locked",
            "--bin=glyphstage",
            "--no-default-features",
            "--features=cli,importers",
            "--target-dir",
        ])
        .arg(cache.join("target"));
    bind(&compile(build)?, &folder, &kept, cache)
}

fn games_player(cache: &Path) -> io::Result<WebPlayer> {
    let folder = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).ok_or_else(|| {
        io::Error::other("a game with Rust of its own is built from its source, so use `cargo run -- export --web` in its crate")
    })?;
    tell(NEEDS);
    require_target()?;
    let program = env::current_exe()?;
    let is_example = program.parent().is_some_and(|it| it.ends_with("examples"));
    let mut build = cargo("build", &folder);
    build
        .args([
            "--features=glyphstage/auto-register",
            if is_example { "--example" } else { "--bin" },
        ])
        .args(program.file_stem());
    let module = compile(build)?;
    let kept = module.with_file_name(format!("player-{:016x}", hash_value(&fs::read(&module)?)));
    let _lock = lock(cache)?;
    WebPlayer::read(&kept).or_else(|_| bind(&module, &folder, &kept, cache))
}

fn cargo(command: &str, folder: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .arg(command)
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"));
    cargo
}

/// Gives what a tool prints. What it says of its progress reaches the user.
fn run(command: &mut Command) -> io::Result<String> {
    let name = Path::new(command.get_program())
        .file_stem()
        .unwrap_or_default()
        .display()
        .to_string();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| io::Error::other(format!("`{name}` cannot be run: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "`{name}` has failed ({})",
            output.status
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn require_target() -> io::Result<()> {
    let libraries = run(Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]))?;
    if Path::new(libraries.trim()).is_dir() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "Rust lacks the target; run `rustup target add {TARGET}`"
    )))
}

/// Gives the path of the module.
fn compile(mut build: Command) -> io::Result<PathBuf> {
    build.args([
        "--profile=glyphstage-web",
        "--message-format=json-render-diagnostics",
        "--target",
        TARGET,
    ]);
    build.args(PROFILE.map(|setting| format!("--config=profile.glyphstage-web.{setting}")));
    let messages = run(build.env("GLYPHSTAGE_WEB_PLAYER", "1"))?;
    let executable = |line: &str| {
        Some(
            serde_json::from_str::<Json>(line).ok()?["executable"]
                .as_str()?
                .into(),
        )
    };
    messages
        .lines()
        .rev()
        .find_map(executable)
        .ok_or_else(|| io::Error::other("Cargo has built no program"))
}

/// Runs `wasm-bindgen` on a module. The tool must have the very version of the crate that the module has.
fn bind(module: &Path, source: &Path, kept: &Path, cache: &Path) -> io::Result<WebPlayer> {
    let package = run(cargo("pkgid", source).arg("wasm-bindgen"))?;
    let version = package.trim().rsplit(['@', '#']).next().unwrap_or_default();
    let root = cache.join(format!("wasm-bindgen-{version}"));
    let tool = root
        .join("bin")
        .join("wasm-bindgen")
        .with_extension(env::consts::EXE_EXTENSION);
    if !tool.exists() {
        let mut install = Command::new(cargo("install", source).get_program());
        install.args([
            "install",
            "wasm-bindgen-cli",
            "--bin=wasm-bindgen",
            "--debug",
            "--config=profile.dev.debug=false",
            "--version",
            version,
            "--root",
        ]);
        run(install.arg(&root))?;
    }
    let partial = kept.with_added_extension("partial");
    let options = [
        "--target=web",
        "--no-typescript",
        "--remove-name-section",
        "--remove-producers-section",
        "--out-name=player",
        "--out-dir",
    ];
    run(Command::new(tool).args(options).args([&partial, module]))?;
    if !kept.exists() {
        fs::rename(partial, kept)?;
    }
    WebPlayer::read(kept)
}
