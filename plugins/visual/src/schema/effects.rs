//! The rules' words for particles and impact.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_core::Clock;
use glyphstage_schema::{
    Arguments, CheckApp, Computed, Place, Reader, RuleCommand, RuleContext, RuleResult, SchemaApp,
    Target, WordApp, ensure,
};

use crate::{Emitter, Flash, Particles, Squash, Trail};

pub(super) fn plugin(app: &mut App) {
    app.mark_as_look::<Emitter>()
        .mark_as_look::<Trail>()
        .add_component_check::<Emitter>(|emitter, context| {
            emitter.check()?;
            emitter.regions(context.files()).map(drop)
        })
        .add_component_check::<Trail>(|trail, _| {
            let rule = "a trail's `rate` and `seconds` must not be negative";
            ensure(trail.rate.min(trail.seconds) >= 0.0, rule)
        })
        .init_resource::<PrefabEmitters>()
        .add_last_pass(gather_emitters)
        .add_command_word("Burst(emitter, at)", Burst::read)
        .add_command_word("Flash(who, color, seconds)", |arguments| {
            let color = arguments.optional("color", |it, name| it.computed(name, |_| Ok(())));
            Some(Impact::Flash(
                arguments.who(),
                color.unwrap_or(CellColor::Default.into()),
                arguments.seconds_or(0.1),
            ))
        })
        .add_command_word("Squash(who, amount, seconds)", |arguments| {
            let rule = "a squash's amount must be from -0.9 to 0.9";
            let amount =
                arguments.optional("amount", |it, name| it.number_in(name, -0.9..=0.9, rule));
            Some(Impact::Squash(
                arguments.who(),
                amount.unwrap_or(0.3.into()),
                arguments.seconds_or(0.25),
            ))
        })
        .add_command_word("HitStop(ticks)", |arguments| {
            let rule = "a hit-stop lasts from 0 to 60 ticks";
            let ticks =
                arguments.optional("ticks", |it, name| it.number_in(name, 0.0..=60.0, rule));
            Some(Impact::Stop(ticks.unwrap_or(4.0.into())))
        });
}

/// The emitter of each prefab that has one.
#[derive(Resource, Clone, Default)]
struct PrefabEmitters(BTreeMap<String, Emitter>);

fn gather_emitters(reader: &mut Reader) {
    let prefabs = reader.game.prefabs.iter();
    let found = prefabs.filter_map(|(id, prefab)| Some((id.clone(), prefab.component().cloned()?)));
    let emitters = PrefabEmitters(found.collect());
    let install = move |world: &mut World| world.insert_resource(emitters.clone());
    reader.game.settings.push(Box::new(install));
}

#[derive(Debug)]
struct Burst {
    emitter: Computed<Emitter>,
    at: Place,
}

fn lacks_emitter(id: &str) -> String {
    format!("there is no prefab `{id}` with an `Emitter`")
}

impl Burst {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let at = arguments.optional("at", Arguments::place);
        let at = at.unwrap_or_else(|| Place::Actor(arguments.own_or("at", Arguments::target)));
        let node = arguments.node_of("emitter")?;
        if node.as_text().is_none() {
            let emitter = arguments.computed("emitter", Emitter::check)?;
            if let Some(fixed) = emitter.fixed() {
                let verdict = fixed.regions(arguments.reader.files());
                arguments.reader.accept(node.span, verdict);
            }
            return Some(Self { emitter, at });
        }
        let prefab = arguments.name("emitter", |id, context| context.require_prefab(id))?;
        if let Some(id) = prefab.fixed().cloned() {
            arguments.reader.check_later(node.span, move |game| {
                let is_fit =
                    (game.prefabs.get(&id)).is_none_or(|it| it.component::<Emitter>().is_some());
                ensure(is_fit, &lacks_emitter(&id)).map_err(Into::into)
            });
        }
        let emitter = Computed::with(move |context| {
            let id = context.get(&prefab)?;
            let found = context.world().resource::<PrefabEmitters>().0.get(&id);
            Ok(found.cloned().ok_or_else(|| lacks_emitter(&id))?)
        });
        Some(Self { emitter, at })
    }
}

impl RuleCommand for Burst {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let emitter = context.get(&self.emitter)?;
        if let Some(at) = context.point(&self.at)? {
            context
                .world()
                .resource_mut::<Particles>()
                .burst(&emitter, at);
        }
        Ok(())
    }
}

#[derive(Debug)]
enum Impact {
    Flash(Target, Computed<CellColor>, Computed<Duration>),
    Squash(Target, Computed<f64>, Computed<Duration>),
    Stop(Computed<f64>),
}

impl RuleCommand for Impact {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Flash(who, color, time) => {
                let color = context.get(color)?.rgb().unwrap_or([u8::MAX; 3]);
                let flash = Flash::new(color, context.get(time)?.as_secs_f32());
                context.for_each(who, |actor| _ = actor.insert(flash))
            }
            Self::Squash(who, amount, time) => {
                let squash = Squash::new(
                    context.get(amount)? as f32,
                    context.get(time)?.as_secs_f32(),
                );
                context.for_each(who, |actor| _ = actor.insert(squash))
            }
            Self::Stop(ticks) => {
                let ticks = context.get(ticks)? as u32;
                context.world().resource_mut::<Clock>().hit_stop(ticks);
                Ok(())
            }
        }
    }
}
