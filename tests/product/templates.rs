//! The games that `new` writes.

use crate::support::program;

fn is_written_checked_and_won(template: &str) {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        let output = program(arguments)
            .current_dir(folder.path())
            .output()
            .unwrap();
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(
            output.status.success()
                && !(arguments.starts_with("check") && messages.contains("warning")),
            "{arguments}: {messages}"
        );
    };
    run(&format!("new game --template {template}"));
    run("check game");
    run("test game");
    run(
        "sim game --ticks 1500 --input game/tests/win.input --record win.rec --save win.save --png win.png",
    );
    run("replay win.rec --verify");
    run("sim game --ticks 5 --load win.save");
}

#[test]
fn adventure() {
    is_written_checked_and_won("adventure");
}

#[test]
fn rpg() {
    is_written_checked_and_won("rpg");
}

#[test]
fn platformer() {
    is_written_checked_and_won("platformer");
}

#[test]
fn roguelike() {
    is_written_checked_and_won("roguelike");
}

#[test]
fn puzzle() {
    is_written_checked_and_won("puzzle");
}
