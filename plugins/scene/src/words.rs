//! The rules' words for changing scene, and for editing what a scene has spawned.

use bevy::prelude::*;
use glyphstage_core::TransitionKind;
use glyphstage_schema::{
    Arguments, Computed, ComputedEdit, Expression, FunctionApp, Local, Role, RuleCommand,
    RuleContext, RuleError, RuleResult, SymbolKind, SyntaxNode, Target, WordApp,
};

use crate::{Game, SceneChange, Scenes};

pub(crate) fn plugin(app: &mut App) {
    app.add_command_word("GoTo(scene, at, transition)", |arguments| {
        read_change(arguments, false)
    })
    .add_command_word("NewGame(scene, at, transition, keep)", |arguments| {
        read_change(arguments, true)
    })
    .add_command_word("PushScene(scene, at, transition, as)", |arguments| {
        let change = read_change(arguments, false);
        Some(PushScene {
            result: arguments.optional("as", Arguments::local),
            push: arguments.hidden_local()?,
            change: change?,
        })
    })
    .add_command_word("PopScene(result, transition)", |arguments| {
        Some(PopScene(
            arguments.optional("result", Arguments::expression),
            read_transition(arguments),
        ))
    })
    .add_command_word("Edit(who, component)", |arguments| {
        let who = arguments.who();
        let component = arguments.node_of("component")?;
        Some(Edit(
            who,
            ComputedEdit::read(arguments.reader, arguments.scope, component)?,
        ))
    })
    .add_rule_function("scene() -> text", |call| {
        let scenes = call.world().resource::<Scenes>();
        Ok(scenes.current().unwrap_or_default().into())
    });
}

#[derive(Debug)]
struct GoTo {
    scene: Computed<String>,
    spawn_point: Option<Computed<String>>,
    transition: Computed<TransitionKind>,
    is_new_game: bool,
    keep: Vec<String>,
}

fn read_transition(arguments: &mut Arguments) -> Computed<TransitionKind> {
    let transition = arguments.optional("transition", |it, name| it.computed(name, |_| Ok(())));
    transition.unwrap_or(TransitionKind::Cut.into())
}

fn read_change(arguments: &mut Arguments, is_new_game: bool) -> Option<GoTo> {
    let scene = arguments.name("scene", |id, context| context.require_scene(id));
    let transition = read_transition(arguments);
    let mut keep = Vec::new();
    for item in (arguments.optional_node("keep").into_iter()).flat_map(SyntaxNode::one_or_many) {
        if let Some(name) = arguments.reader.value::<String>(item) {
            arguments
                .reader
                .symbol(item.span, SymbolKind::Variable, &name, Role::Read);
            keep.push(name);
        }
    }
    let spawn_point = arguments.optional("at", |arguments, name| {
        arguments.name(name, |id, context| {
            if let Some(scene) = scene.as_ref().and_then(Computed::fixed) {
                context.require_spawn_point(scene, id);
            }
            Ok(())
        })
    });
    Some(GoTo {
        scene: scene?,
        spawn_point,
        transition,
        is_new_game,
        keep,
    })
}

impl GoTo {
    fn change(&self, context: &mut RuleContext) -> RuleResult<SceneChange> {
        let change = SceneChange {
            scene: context.get(&self.scene)?,
            spawn_point: context.get_optional(self.spawn_point.as_ref())?,
            transition: context.get(&self.transition)?,
            is_new_game: self.is_new_game,
            keep: self.keep.clone(),
            shift: None,
            stacking: None,
        };
        let game = context.world().get_resource::<Game>();
        if game.is_some_and(|game| !game.definition.scene_ids.contains(&change.scene)) {
            let cause = format_args!("there is no scene `{}`", change.scene);
            return Err(RuleError::new("unknown-scene", cause));
        }
        Ok(change)
    }
}

impl RuleCommand for GoTo {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let change = self.change(context)?;
        context.world().resource_mut::<Scenes>().go_to(change);
        Ok(())
    }
}

#[derive(Debug)]
struct PushScene {
    change: GoTo,
    result: Option<Local>,
    /// Holds the number of the push that the rule waits for.
    push: Local,
}

impl RuleCommand for PushScene {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let change = self.change.change(context)?;
        let push = context.world().resource_mut::<Scenes>().push(change);
        *context.run.local_mut(self.push) = push.into();
        context.wait_until_done(&[]);
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let push = context.run.local(self.push).as_whole().unwrap_or_default();
        Ok(!context.world().resource::<Scenes>().is_pushed(push))
    }

    fn resume(&self, context: &mut RuleContext) {
        if let Some(local) = self.result {
            *context.run.local_mut(local) = context.world().resource::<Scenes>().result().clone();
        }
    }
}

#[derive(Debug)]
struct PopScene(Option<Expression>, Computed<TransitionKind>);

impl RuleCommand for PopScene {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let result = self.0.as_ref().map(|it| context.value(it)).transpose()?;
        let transition = context.get(&self.1)?;
        let mut scenes = context.world().resource_mut::<Scenes>();
        if scenes.suspended().len() == 0 {
            return Err(RuleError::new(
                "nothing-pushed",
                "no scene has been suspended by `PushScene`",
            ));
        }
        scenes.pop(result.unwrap_or_default(), transition);
        Ok(())
    }
}

#[derive(Debug)]
struct Edit(Target, ComputedEdit);

impl RuleCommand for Edit {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        self.1.apply(&context.actors(&self.0)?, context)
    }
}
