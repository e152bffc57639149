//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::new::Template;
use crate::core::LanguageTag;

/// Plays a game in a window, in a terminal or headless.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) options: PlayOptions,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Play a game (the default)
    Play {
        /// A game's folder, a scene file or a file from Tiled or LDtk [default: the program's own game]
        path: Option<PathBuf>,
        #[command(flatten)]
        options: PlayOptions,
    },
    /// Run headless at full speed, and print the result as JSON
    Sim(SimOptions),
    /// Play a recording
    Replay(ReplayOptions),
    /// Report every fault in a game, with its file, line and column
    Check {
        /// A game's folder, a scene file or a file from Tiled or LDtk [default: the program's own game]
        path: Option<PathBuf>,
        /// Print the faults and warnings as JSON, on standard output
        #[arg(long)]
        json: bool,
    },
    /// Serve an editor as a language server, on standard input and output
    Lsp {
        /// Some editors always pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Play each script under a game's tests folder, and check what it expects
    Test(TestOptions),
    /// Write one program that plays a game, or a site that plays it in a browser
    Export(ExportOptions),
    /// Print the licences of this program and of its game
    #[command(alias = "licences")]
    Licenses,
    /// Write a small game to start from
    New {
        /// A folder that is empty, or is not there yet
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The kind of game
        #[arg(long, value_enum, default_value_t)]
        template: Template,
    },
    /// Write or update a game's PO file for a language
    Translate {
        /// A game's folder [default: the current folder]
        path: Option<PathBuf>,
        /// The language, such as fr or pt-BR
        #[arg(long, value_name = "TAG")]
        language: LanguageTag,
    },
}

#[derive(Args, Default)]
pub(super) struct PlayOptions {
    /// window, terminal or headless [default: `GLYPHSTAGE_RENDERER`, or the best there is]
    #[arg(long, value_name = "ID")]
    pub(super) renderer: Option<String>,
    /// Start at this scene
    #[arg(long, value_name = "ID")]
    pub(super) scene: Option<String>,
    /// Seed the random numbers [default: a new seed each time]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Record the game to this file
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Outline colliders and contacts
    #[arg(long)]
    pub(super) show_collision: bool,
    /// In a terminal with no key releases, walk on until another key is pressed. The choice is remembered
    #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub(super) keep_walking: Option<bool>,
}

#[derive(Args)]
pub(super) struct SimOptions {
    /// A game's folder, a scene file or a file from Tiled or LDtk [default: the program's own game]
    pub(super) path: Option<PathBuf>,
    /// How many ticks to run, at 60 to the second
    #[arg(long, value_name = "N")]
    pub(super) ticks: u64,
    /// Take input from this script or recording
    #[arg(long, value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    /// Start at this scene
    #[arg(long, value_name = "ID")]
    pub(super) scene: Option<String>,
    /// Seed the random numbers [default: 0, or a recording's]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Start from this save
    #[arg(long, value_name = "FILE")]
    pub(super) load: Option<PathBuf>,
    /// Write a save of the last tick to this file
    #[arg(long, value_name = "FILE")]
    pub(super) save: Option<PathBuf>,
    /// Record the game to this file
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// List every contact's enter and exit
    #[arg(long)]
    pub(super) contacts: bool,
    /// Include the final screen
    #[arg(long)]
    pub(super) screen: bool,
    /// Draw the last tick to this file, as a window would show it
    #[arg(long, value_name = "FILE")]
    pub(super) png: Option<PathBuf>,
    /// Show the texts in this language [default: the game's own, or a recording's]
    #[arg(long, value_name = "TAG")]
    pub(super) language: Option<LanguageTag>,
    /// Say on standard error which rules are set off, what stops them, and what they change
    #[arg(long)]
    pub(super) trace: bool,
}

#[derive(Args)]
pub(super) struct TestOptions {
    /// A game's folder [default: the program's own game]
    pub(super) path: Option<PathBuf>,
    /// Play just this script, named from the tests folder or as a failure names it
    #[arg(long, value_name = "FILE")]
    pub(super) only: Option<String>,
}

#[derive(Args)]
pub(super) struct ReplayOptions {
    /// The recording
    pub(super) file: PathBuf,
    /// Check every tick headless, at full speed
    #[arg(long)]
    pub(super) verify: bool,
    /// Play the input on today's game, and write the new hashes to the file
    #[arg(long)]
    pub(super) update: bool,
    /// Verify, and after each tick go back up to N ticks and play them again
    #[arg(long, value_name = "N", conflicts_with = "update")]
    pub(super) sync_test: Option<u64>,
    /// Verify, and draw it to this file at 20 frames a second
    #[arg(long, value_name = "FILE", conflicts_with_all = ["update", "sync_test"])]
    pub(super) gif: Option<PathBuf>,
    /// window, terminal or headless [default: `GLYPHSTAGE_RENDERER`, or the best there is]
    #[arg(long, value_name = "ID", conflicts_with_all = ["verify", "update", "sync_test", "gif"])]
    pub(super) renderer: Option<String>,
    /// Where the game is, if it has moved since it was recorded
    #[arg(long, value_name = "PATH")]
    pub(super) game: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct ExportOptions {
    /// A game's folder [default: the program's own game]
    pub(super) path: Option<PathBuf>,
    /// The program to write, or with `--web` the folder
    #[arg(long, value_name = "PATH")]
    pub(super) out: PathBuf,
    /// Write a site for any static host
    #[arg(long)]
    pub(super) web: bool,
    /// Also write the site as one zip beside its folder, as itch.io wants it
    #[arg(long, requires = "web")]
    pub(super) zip: bool,
}
