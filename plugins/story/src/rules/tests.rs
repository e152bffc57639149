use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_schema::{Functions, Reader, RuleCondition, RuleOwner, Statement, Words};

use super::program::Instruction;
use super::triggers::When;
use crate::StoryPlugin;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(StoryPlugin);
    app
}

#[test]
fn the_manual_lists_every_word_with_its_arguments_and_no_other() {
    fn signatures<T: 'static>(app: &App) -> Vec<&str> {
        let mut all: Vec<_> = app.world().resource::<Words<T>>().signatures().collect();
        all.sort_unstable();
        all
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference/rules.md");
    let manual = std::fs::read_to_string(path).unwrap();
    let listed = |heading: &str| {
        let section = manual
            .split("\n## ")
            .find(|section| section.starts_with(heading))
            .unwrap();
        let cells = section
            .lines()
            .take_while(|&line| line != "### Choices")
            .filter_map(|row| row.strip_prefix("| `")?.split(" | ").next());
        let mut words: Vec<_> = cells.flat_map(|cell| cell.split('`').step_by(2)).collect();
        words.retain(|word| !word.is_empty());
        words.sort_unstable();
        words
    };
    let app = app();
    assert_eq!(listed("When"), signatures::<When>(&app));
    assert_eq!(listed("If"), signatures::<Arc<dyn RuleCondition>>(&app));
    assert_eq!(listed("Do"), signatures::<Statement>(&app));
}

#[test]
fn the_manual_lists_every_function_and_field() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/reference/expressions.md"
    );
    let (manual, app) = (std::fs::read_to_string(path).unwrap(), app());
    let functions = app.world().resource::<Functions>();
    for name in functions.signatures().chain(functions.field_names()) {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}

/// Saves hold indices into this layout.
#[test]
fn statements_are_laid_out_as_saves_expect() {
    let text = r#"(when: Start, if: Is("a"), else: Wait(1), do: [
        Branch(Is("b"), Wait(2), [Wait(3), Stop]),
        Choose("?", {"x": Wait(4), "y": []}),
    ])"#;
    let app = app();
    let types = app.world().resource::<AppTypeRegistry>().read();
    let mut reader = Reader::new(
        GameFiles::from_memory([("rule.ron", text.as_bytes())]),
        app.world(),
        &types,
    );
    let node = reader.open_ron("rule.ron").unwrap();
    let program = super::read::read(&mut reader, &node, RuleOwner::Scene)
        .unwrap()
        .program;
    let describe = |instruction: &Instruction| match instruction {
        Instruction::Run(command) if format!("{command:?}").starts_with("Say") => "Say".to_owned(),
        Instruction::JumpUnless(_, goal) => format!("JumpUnless({goal})"),
        other => format!("{other:?}"),
    };
    assert_eq!(
        program
            .instructions
            .iter()
            .map(describe)
            .collect::<Vec<_>>(),
        [
            "JumpUnless(3)",
            "Run(Wait(2s))",
            "Jump(5)",
            "Run(Wait(3s))",
            "Stop",
            "Say",
            "JumpByAnswer { starts: [7, 9], end: 10 }",
            "Run(Wait(4s))",
            "Jump(10)",
            "Jump(10)",
            "Stop",
            "Run(Wait(1s))",
        ]
    );
    assert_eq!(program.otherwise, Some(11));
}
