//! The rules' words for changing scene, and for editing what a scene has spawned.

use bevy::prelude::*;
use glyphstage_core::TransitionKind;
use glyphstage_schema::{
    Arguments, ComponentEdit, Role, RuleCommand, RuleContext, SymbolKind, SyntaxNode, Target,
    WordApp,
};

use crate::{SceneChange, Scenes};

pub(crate) fn plugin(app: &mut App) {
    app.add_command_word("GoTo(scene, at, transition)", |arguments| {
        read_change(arguments, false)
    })
    .add_command_word("NewGame(scene, at, transition, keep)", |arguments| {
        read_change(arguments, true)
    })
    .add_command_word("Edit(who, component)", |arguments| {
        let who = arguments.who();
        let component = arguments.node_of("component")?;
        Some(Edit(who, ComponentEdit::read(arguments.reader, component)?))
    });
}

fn read_change(arguments: &mut Arguments, is_new_game: bool) -> Option<SceneChange> {
    let scene = arguments.checked("scene", |id: &String, context| context.require_scene(id));
    let transition = arguments.optional("transition", Arguments::value);
    let mut change = SceneChange::to(scene?).behind(transition.unwrap_or(TransitionKind::Cut));
    change.is_new_game = is_new_game;
    for item in arguments
        .optional_node("keep")
        .into_iter()
        .flat_map(SyntaxNode::one_or_many)
    {
        if let Some(name) = arguments.reader.value::<String>(item) {
            arguments
                .reader
                .symbol(item.span, SymbolKind::Variable, &name, Role::Read);
            change.keep.push(name);
        }
    }
    if let Some(node) = arguments.optional_node("at") {
        let id: String = arguments.reader.value(node)?;
        arguments
            .reader
            .require_spawn_point(node.span, &change.scene, &id);
        change.spawn_point = Some(id);
    }
    Some(change)
}

impl RuleCommand for SceneChange {
    fn run(&self, context: &mut RuleContext) {
        context.world.resource_mut::<Scenes>().go_to(self.clone());
    }
}

#[derive(Debug)]
struct Edit(Target, ComponentEdit);

impl RuleCommand for Edit {
    fn run(&self, context: &mut RuleContext) {
        let mut failure = None;
        context.for_each(&self.0, |actor| {
            if let Err(error) = self.1.apply(actor) {
                failure = Some(error.message);
            }
        });
        if let Some(message) = failure {
            context.fault(
                "incomplete-edit",
                format!("the actor has nothing to merge the edit with: {message}"),
            );
        }
    }
}
