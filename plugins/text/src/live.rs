//! Shows a template as the world is now.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::{Fault, Faults, Roster, SpawnKey, Value, escape_markup};
use glyphstage_input::{Bindings, InputFrame};
use glyphstage_schema::{
    Kinds, Part, RuleError, RuleResult, Template, TemplateField, Templates, is_true,
};

use crate::Translations;
use crate::checks::action_of;

/// What shows in place of a value that cannot be worked out.
const UNKNOWN: &str = "?";

/// Faults that were found with only shared access to the world, and wait to be reported.
#[derive(Resource, Default)]
pub(crate) struct Failures(Mutex<Vec<Fault>>);

pub(crate) fn report(failures: Res<Failures>, mut commands: Commands) {
    let failures = std::mem::take(&mut *failures.0.lock().unwrap_or_else(PoisonError::into_inner));
    for fault in failures {
        commands.queue(|world: &mut World| world.resource_mut::<Faults>().report(fault));
    }
}

/// Resolves templates against the world as it is now.
#[derive(Clone, Copy)]
pub struct LiveText<'a> {
    world: &'a World,
    owner: Option<Entity>,
    /// The item and the index of a list's row, or else nothing.
    row: &'a [Value],
}

impl<'a> LiveText<'a> {
    /// One that shows a world's own.
    pub fn of(world: &'a World) -> Self {
        Self {
            world,
            owner: None,
            row: &[],
        }
    }

    /// Makes `self` stand for an entity, and `parent` for its parent.
    #[must_use]
    pub fn on(mut self, owner: Entity) -> Self {
        self.owner = Some(owner);
        self
    }

    /// Makes `item` and `index` stand for these two, as in a list's row.
    #[must_use]
    pub fn in_row(mut self, row: &'a [Value; 2]) -> Self {
        self.row = row;
        self
    }

    /// The world that it shows.
    pub fn world(self) -> &'a World {
        self.world
    }

    /// Whether its owner is disabled, and so shows nothing.
    pub fn is_hidden(self) -> bool {
        self.owner
            .is_some_and(|owner| self.world.get::<Disabled>(owner).is_some())
    }

    /// The number that an expression comes to. One that fails is reported.
    pub fn number(self, expression: &str) -> Option<f64> {
        self.evaluate(expression, |it| {
            it.as_number().ok_or_else(|| Kinds::NUMBER.refuse(&it))
        })
    }

    /// The value of an expression, which must be of one of these kinds. One that fails is reported.
    pub fn value(self, expression: &str, kinds: Kinds) -> Option<Value> {
        self.evaluate(expression, |it| {
            if kinds.overlaps(Kinds::of(&it)) {
                Ok(it)
            } else {
                Err(kinds.refuse(&it))
            }
        })
    }

    /// Whether an expression is true. One that fails is reported.
    pub fn is_true(self, expression: &str) -> Option<bool> {
        self.evaluate(expression, |it| Ok(is_true(&it, self.world)))
    }

    fn template(self, text: &str) -> Template {
        if self.row.is_empty() {
            Templates::get(self.world, text)
        } else {
            Templates::of_row(self.world, text)
        }
    }

    fn evaluate<T>(
        self,
        expression: &str,
        convert: impl FnOnce(Value) -> RuleResult<T>,
    ) -> Option<T> {
        let template = self.template(&format!("{{{expression}}}"));
        let field = template.parts().iter().find_map(|part| match part {
            Part::Field(field) => Some(field),
            _ => None,
        })?;
        (field
            .expression
            .evaluate_with(self.world, self.owner, self.row))
        .and_then(convert)
        .map_err(|error| self.note_failure(field, &error))
        .ok()
    }

    /// Whether a template can change with no change to any variable, as one that shows a position can.
    pub fn is_volatile(self, template: &str) -> bool {
        let is_volatile = |part: &Part| matches!(part, Part::Field(field) if !(field.is_text() || field.expression.is_one_variable()));
        template.contains('{')
            && Templates::get(self.world, template)
                .parts()
                .iter()
                .any(is_volatile)
    }

    /// The template as markup, with the values that its fields have now. Controls stay as they are.
    pub fn fill(self, template: &str) -> String {
        if !template.contains('{') {
            return template.to_owned();
        }
        let value_of = |field: &TemplateField| Ok::<_, Infallible>(self.field(field));
        let Ok(markup) = Templates::get(self.world, template).fill_markup(value_of);
        markup
    }

    /// A glyph's markup with its values and controls, or `None` if it has no fields.
    pub fn fill_glyph(self, text: &str) -> Option<String> {
        let (mut markup, mut is_live) = (String::new(), false);
        for part in Templates::get(self.world, text).parts() {
            let piece = match part {
                Part::Literal(text) => Cow::from(text),
                Part::Field(field) if field.may_be_art(self.world) => Cow::from(&field.written),
                Part::Field(field) if field.is_markup() => {
                    self.field(field).unwrap_or_default().into()
                }
                Part::Field(field) => escape_markup(&self.field(field).unwrap_or_default()).into(),
                Part::Reserved(field) => escape_markup(&self.control(field)).into(),
            };
            // Braces that are art now may name a variable that Rust has yet to set.
            is_live |= !matches!(part, Part::Literal(_));
            markup.push_str(&piece);
        }
        is_live.then_some(markup)
    }

    /// The template as cells, in the player's language.
    pub fn resolve(self, template: &str) -> StyledText {
        let words = Translations::in_use(self.world).and_then(|it| it.text(None, template));
        if !template.contains('{') {
            return StyledText::parse(words.unwrap_or(template));
        }
        let mut template = self.template(template);
        if let Some(words) = words {
            template = template.reworded(words);
        }
        let mut text = StyledText::default();
        for part in template.parts() {
            match part {
                Part::Literal(markup) => text.push_markup(markup),
                Part::Reserved(field) => text.push_plain(&self.control(field)),
                Part::Field(field) => match self.field(field) {
                    None => text.push_markup(&field.written),
                    Some(value) if field.is_markup() => text.push_markup(&value),
                    Some(value) => text.push_plain(&value),
                },
            }
        }
        text
    }

    fn control(self, field: &str) -> String {
        let frame = self.world.resource::<InputFrame>();
        let label = self
            .world
            .resource::<Bindings>()
            .label_in(action_of(field), frame);
        label.unwrap_or_else(|| "unbound".into())
    }

    /// Gives `None` for braces that stay as text.
    fn field(self, field: &TemplateField) -> Option<String> {
        let show = || -> RuleResult<_> {
            field.show(
                &field
                    .expression
                    .evaluate_with(self.world, self.owner, self.row)?,
                self.world,
            )
        };
        (!field.is_text()).then(|| {
            show().unwrap_or_else(|error| {
                self.note_failure(field, &error);
                UNKNOWN.into()
            })
        })
    }

    /// Text that is hidden, or whose scene's rules have yet to start, may well have nothing to show.
    fn note_failure(self, field: &TemplateField, error: &RuleError) {
        let owner = self
            .owner
            .and_then(|owner| self.world.get_entity(owner).ok());
        let is_new = |key: &SpawnKey| self.world.resource::<Roster>().is_newborn(*key);
        if owner.is_some_and(|it| it.contains::<Disabled>() || it.get().is_some_and(is_new)) {
            return;
        }
        let fault = Fault::new(
            error.code(),
            format!("text {:?}", field.written),
            error.to_string(),
        );
        let failures = self.world.resource::<Failures>();
        let mut failures = failures.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !(self.world.resource::<Faults>().ignores(&fault) || failures.contains(&fault)) {
            failures.push(fault);
        }
    }
}
