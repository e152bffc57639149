//! Commands that have the player choose from a menu or in the world, and wait for the answer.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, Roster, SpawnKey, StateApp, StateDef, Value, enable};
use glyphstage_scene::SceneStarted;
use glyphstage_schema::{
    Arguments, Call, Expression, Kinds, Local, RuleCommand, RuleContext, RuleResult, Statement,
    Target, WordApp,
};
use glyphstage_text::RuleText;
use glyphstage_ui::{
    Button, Checkbox, Committed, Dismiss, List, Modal, Picker, Select, Slider, UiValue,
};
use serde::{Deserialize, Serialize};

use super::dialogue::SpokenBy;

/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

pub(super) fn plugin(app: &mut App) {
    app.register_component_state(StateDef::<Asked>::shared("kit.asked"))
        .add_observer(
            |on: On<Committed>, asked: Query<(), With<Asked>>, mut commands: Commands| {
                if !asked.is_empty() {
                    let (widget, value) = (on.entity, on.value.clone());
                    commands.queue(move |world: &mut World| _ = take_answer(world, widget, &value));
                }
            },
        )
        .add_observer(close_abandoned)
        .add_command_word("Ask(menu, as, cancel)", |arguments| {
            let menu = arguments.target("menu").map(Question::Menu);
            read(arguments, menu)
        })
        .add_command_word("Pick(among, as, cancel, prompt)", |arguments| {
            let among = arguments.expression_of("among", Kinds::LIST);
            let (prompt, list) = (
                RuleText::read_or_empty(arguments, "prompt"),
                arguments.hidden_local(),
            );
            read(
                arguments,
                among.zip(list).map(|(among, list)| Question::Place {
                    among,
                    prompt,
                    list,
                }),
            )
        });
}

/// A menu that a rule waits for, with the answer once there is one.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Asked {
    /// The actor whose rule it is.
    by: Option<SpawnKey>,
    answer: Option<Value>,
}

impl Asked {
    fn by_owner(context: &RuleContext) -> Self {
        Self {
            by: context.component(context.owner).copied(),
            answer: None,
        }
    }
}

/// A menu that outlasts its scene would stay open with no rule to take the answer.
fn close_abandoned(
    _: On<SceneStarted>,
    menus: Query<(Entity, &Asked)>,
    roster: Res<Roster>,
    mut commands: Commands,
) {
    for (menu, _) in menus
        .iter()
        .filter(|(_, it)| it.by.and_then(|key| roster.entity(key)).is_none())
    {
        commands
            .entity(menu)
            .try_remove::<Asked>()
            .try_insert(Disabled);
    }
}

/// Closes the menu that a widget is in, if a rule waits for that and the widget is one that answers.
fn take_answer(world: &mut World, widget: Entity, value: &UiValue) -> Option<()> {
    let ancestors = std::iter::successors(Some(widget), |&it| {
        world.get::<ChildOf>(it).map(ChildOf::parent)
    });
    let menu = ancestors
        .take(MAX_DEPTH)
        .find(|&it| world.get::<Asked>(it).is_some())?;
    let node = world.get_entity(widget).ok()?;
    let answer = match node.get::<Button>() {
        _ if node.contains::<Checkbox>()
            || node.contains::<Slider>()
            || node.contains::<Select>() =>
        {
            None
        }
        Some(button) => Some(
            node.get()
                .and_then(Actor::id)
                .unwrap_or(&button.text)
                .into(),
        ),
        None => List::chosen(world, widget).or(value.to_value()),
    };
    world.get_mut::<Asked>(menu)?.answer = Some(answer?);
    world.entity_mut(menu).insert(Disabled);
    Some(())
}

#[derive(Debug)]
enum Question {
    Menu(Target),
    Place {
        among: Expression,
        prompt: RuleText,
        /// Keeps the items while the player picks.
        list: Local,
    },
}

#[derive(Debug)]
struct Ask {
    question: Question,
    answer: Option<Local>,
}

fn read(arguments: &mut Arguments, question: Option<Question>) -> Option<Statement> {
    let cancel = match arguments.optional_node("cancel") {
        Some(_) => arguments.commands("cancel"),
        None => vec![Call::implied(arguments.node.span, Statement::Return(None))],
    };
    let answer = arguments.optional("as", Arguments::local);
    Some(Statement::Choice(
        Arc::new(Ask {
            question: question?,
            answer,
        }),
        vec![cancel],
    ))
}

/// The run's answer that leads to `cancel`.
const CANCELLED: Option<usize> = Some(0);

fn open_menu(context: &mut RuleContext, menu: &Target) -> RuleResult<Option<Entity>> {
    let menus = context.all_actors(menu)?;
    let &menu = menus.first().ok_or("there is no such menu")?;
    if context.component::<ChildOf>(menu).is_some() {
        return Err("a menu must be a node with no parent".into());
    }
    if context.is_enabled(menu) && context.component::<Asked>(menu).is_some() {
        return Err("another rule is waiting for this menu".into());
    }
    let asked = Asked::by_owner(context);
    context.for_each_of(&[menu], |node| {
        let mut modal = node.get().copied().unwrap_or(Modal::new(Dismiss::Hide));
        if modal.dismiss == Dismiss::Despawn {
            modal.dismiss = Dismiss::Hide;
        }
        enable(node.insert((modal, asked.clone())));
    });
    Ok(Some(menu))
}

/// Where an actor is, or a record with `x` and `y` or with `column` and `row`. An actor that has gone is nowhere.
fn place_of(context: &mut RuleContext, item: &Value) -> RuleResult<Option<Vec2>> {
    let pair = |names: [&str; 2]| {
        let [x, y] = names.map(|name| item.as_record()?.get(name)?.as_number());
        Some(vec2(x? as f32, y? as f32))
    };
    if let &Value::Actor(key) = item {
        let actor = context.world().resource::<Roster>().entity(key);
        return Ok(actor
            .filter(|&it| context.is_enabled(it))
            .and_then(|it| context.position(it)));
    }
    let cell = pair(["column", "row"]).map(|it| context.floor().center_of_place(it.as_ivec2()));
    let place = cell
        .or(pair(["x", "y"]))
        .ok_or_else(|| format!("expected an actor or a place, and not {item}"))?;
    Ok(Some(place))
}

fn open_picker(
    context: &mut RuleContext,
    among: &Expression,
    prompt: &RuleText,
    list: Local,
) -> RuleResult<Option<Entity>> {
    let among = context.value(among)?;
    let (mut items, mut places) = (Vec::new(), Vec::new());
    for item in among.as_list().ok_or_else(|| Kinds::LIST.refuse(&among))? {
        if let Some(place) = place_of(context, item)? {
            items.push(item.clone());
            places.push(place);
        }
    }
    if places.is_empty() {
        return Ok(None);
    }
    *context.run.local_mut(list) = Value::list(items);
    let prompt = Some(prompt.fill(context)?).filter(|it| !it.is_empty());
    let prompt = prompt.unwrap_or("{key:confirm} ✓  {key:cancel} ×".into());
    let picker = Picker::new(prompt, places, context.floor().tile_size());
    let parts = (
        picker,
        Modal::new(Dismiss::Hide),
        Asked::by_owner(context),
        SpokenBy(context.owner),
    );
    Ok(Some(context.world().spawn(parts).id()))
}

fn awaited(context: &mut RuleContext) -> Option<Entity> {
    let key = *context.awaited().first()?;
    context.world().resource::<Roster>().entity(key)
}

impl Ask {
    /// Closes what was opened, and gives the answer.
    fn close(&self, context: &mut RuleContext) -> Option<Value> {
        let node = awaited(context)?;
        let answer = context
            .world()
            .entity_mut(node)
            .take::<Asked>()
            .and_then(|it| it.answer);
        let Question::Place { list, .. } = self.question else {
            context.for_each_of(&[node], |node| _ = node.insert_if_new(Disabled));
            return answer;
        };
        context.world().despawn(node);
        let items = std::mem::take(context.run.local_mut(list));
        items
            .as_list()?
            .get(usize::try_from(answer?.as_whole()?).ok()?)
            .cloned()
    }
}

impl RuleCommand for Ask {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        context.run.answer = CANCELLED;
        let opened = match &self.question {
            Question::Menu(menu) => open_menu(context, menu)?,
            Question::Place {
                among,
                prompt,
                list,
            } => open_picker(context, among, prompt, *list)?,
        };
        if let Some(node) = opened {
            context.wait_until_done(&[node]);
        }
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        if awaited(context).is_some_and(|node| context.is_enabled(node)) {
            return Ok(false);
        }
        // The wait has been forgotten by the time that the rule goes on, so the answer is taken now.
        let answer = self.close(context);
        context.run.answer = CANCELLED.filter(|_| answer.is_none());
        if let Some(local) = self.answer {
            *context.run.local_mut(local) = answer.unwrap_or_default();
        }
        Ok(true)
    }

    fn cancel(&self, context: &mut RuleContext) {
        self.close(context);
    }
}
