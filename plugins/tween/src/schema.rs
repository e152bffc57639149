//! Tweens' part of a game's files: the check of the component, and the command `Tween`.

use bevy::prelude::*;
use glyphstage_core::DisplayPose;
use glyphstage_schema::{
    CheckApp, CheckContext, Computed, RuleCommand, RuleContext, RuleResult, Target, WordApp, ensure,
};

use crate::Tween;

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check(check)
        .add_command_word("Tween(who, tween)", |arguments| {
            let who = arguments.who();
            let tween = arguments.computed("tween", |tween: &Tween| {
                tween.check().map_err(|error| error.to_string())
            });
            Some(StartTween(who, tween?))
        });
}

fn check(tween: &Tween, context: &mut CheckContext) -> Result<(), String> {
    tween.check().map_err(|error| error.to_string())?;
    let Some(actor) = context.actor() else {
        return Ok(());
    };
    let always_there: [&dyn Reflect; 2] = [&Transform::IDENTITY, &DisplayPose::default()];
    for (property, to) in tween.changes() {
        let (name, _) = property.path();
        let mut components = actor
            .components
            .iter()
            .map(|component| &**component)
            .chain(always_there);
        let component = components.find(|component| component.reflect_short_type_path() == name);
        let component = component.ok_or_else(|| format!("there is no `{name}` here to tween"))?;
        let now = property.value_in(component);
        let now = now.ok_or_else(|| format!("`{property}` is no number, vector or colour"))?;
        ensure(
            now.is_like(to),
            &format!("`{property}` holds another kind of value"),
        )?;
    }
    Ok(())
}

#[derive(Debug)]
struct StartTween(Target, Computed<Tween>);

impl RuleCommand for StartTween {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let tween = context.get(&self.1)?;
        context.for_each(&self.0, |actor| _ = actor.insert(tween.clone()))
    }
}
