//! The registry of functions, and of the fields that every actor has.

mod call;
mod chance;
mod lists;
mod numbers;
mod texts;
mod world;

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Sealed, Value};

use super::operators::within_limits;
use super::{Kinds, RuleResult};
use crate::checks::CheckContext;
use crate::registry::{Author, Registry};
pub use call::FunctionCall;
pub(super) use numbers::round_to;
pub(super) use texts::characters;
pub use world::{point_value, tile_value};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        numbers::plugin,
        texts::plugin,
        lists::plugin,
        chance::plugin,
        world::plugin,
    ));
}

/// Put before a name, it asks for the kit's function even if a game has replaced that.
pub(crate) const KITS: &str = "kit.";

pub(super) type BuiltInField = fn(&World, Entity) -> Option<Value>;
pub(super) type TextCheck = fn(&str, &mut CheckContext) -> Result<(), String>;
type Body = dyn Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync;

pub(super) struct Function {
    /// With the names of its parameters, and not their kinds.
    pub(super) signature: String,
    parameters: Vec<Parameter>,
    /// Whether its last parameter can be given again and again.
    is_variadic: bool,
    pub(super) result: Kinds,
    /// Whether it is known to draw at random.
    pub(super) draws: bool,
    pub(super) is_the_games: bool,
    /// What it does with two whole numbers, if it does just that with any more.
    pub(super) fold_wholes: Option<fn(i64, i64) -> i64>,
    pub(super) check: Option<TextCheck>,
    pub(super) run: Box<Body>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) kinds: Kinds,
    pub(super) is_lambda: bool,
    is_optional: bool,
}

impl Function {
    fn new(signature: &str, run: Box<Body>) -> Option<Self> {
        let kinds = |words: &str| {
            let mut all = words.split('|').map(|word| Kinds::named(word.trim()));
            all.try_fold(Kinds::default(), |all, kinds| Some(all | kinds?))
        };
        let (call, result) = signature.split_once("->").unwrap_or((signature, "any"));
        let (name, list) = call.trim().strip_suffix(')')?.split_once('(')?;
        let (mut names, mut parameters) = (Vec::new(), Vec::new());
        for written in list.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let (name, kind) = written.split_once(':').unwrap_or((written, "any"));
            names.push(name.trim_end_matches('?'));
            let is_lambda = kind.trim() == "function";
            if name != ".." {
                parameters.push(Parameter {
                    kinds: if is_lambda { Kinds::ANY } else { kinds(kind)? },
                    is_lambda,
                    is_optional: name.ends_with('?'),
                });
            }
        }
        super::lexer::is_name(name).then_some(Self {
            signature: format!("{name}({})", names.join(", ")),
            parameters,
            is_variadic: names.last() == Some(&".."),
            result: kinds(result)?,
            draws: false,
            fold_wholes: None,
            is_the_games: false,
            check: None,
            run,
        })
    }

    pub(super) fn required(&self) -> usize {
        self.parameters.iter().filter(|it| !it.is_optional).count()
    }

    pub(super) fn parameter(&self, index: usize) -> Option<Parameter> {
        let repeated = self.parameters.last().filter(|_| self.is_variadic);
        self.parameters.get(index).or(repeated).copied()
    }
}

/// The functions that expressions can call, and the fields that every actor has.
#[derive(Resource, Default)]
pub struct Functions {
    in_use: Registry<Arc<Function>>,
    /// The kit's, even those that a game has replaced.
    kits: Registry<Arc<Function>>,
    fields: Registry<(Kinds, BuiltInField)>,
}

impl Functions {
    /// The signature of each function, in order of name.
    pub fn signatures(&self) -> impl Iterator<Item = &str> {
        self.in_use.iter().map(|(_, it)| it.signature.as_str())
    }

    /// The names of the fields that actors have without a variable, in order.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(name, _)| name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.in_use.iter().map(|(name, _)| name)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Arc<Function>> {
        match name.strip_prefix(KITS) {
            Some(name) => self.kits.get(name),
            None => self.in_use.get(name),
        }
    }

    pub(super) fn field(&self, name: &str) -> Option<(Kinds, BuiltInField)> {
        self.fields.get(name).copied()
    }

    fn add(
        app: &mut App,
        signature: &str,
        author: Author,
        run: Box<Body>,
        adjust: impl FnOnce(&mut Function),
    ) {
        let Some(mut function) = Function::new(signature, run) else {
            panic!("the signature `{signature}` must be like `name(a: number, b?: text) -> list`");
        };
        function.is_the_games = author == Author::Game;
        adjust(&mut function);
        let name = function
            .signature
            .split('(')
            .next()
            .unwrap_or_default()
            .to_owned();
        let mut all = app.world_mut().get_resource_or_init::<Self>();
        let function = Arc::new(function);
        if author == Author::Kit {
            all.kits.insert(&name, author, function.clone());
        }
        all.in_use.insert(&name, author, function);
    }
}

/// Adds to what expressions can call and read. A game's own take precedence over the kit's.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_schema::*;
/// // In RON: `Set("pay", "percent(price, 15)")`.
/// App::new().add_rule_function("percent(of: number, share: number) -> number", |call| {
///     Ok((call.number(0)? * call.number(1)? / 100.0).into())
/// });
/// ```
pub trait FunctionApp: Sealed {
    /// Adds a function. It may be called on every tick and for every picture, and changes nothing.
    ///
    /// The kinds in the signature can be left out. They are `number`, `text`, `list`, `record`,
    /// `actor`, `actors`, `place`, `function` and `any`, and `|` joins them. A `?` after a name makes
    /// it optional, and `..` repeats the last parameter.
    ///
    /// # Panics
    ///
    /// If the signature is not of that form.
    fn add_rule_function<F>(&mut self, signature: &str, function: F) -> &mut Self
    where
        F: Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync + 'static;

    /// Like [`Self::add_rule_function`], and has `check` look at a first argument that is a fixed text.
    fn add_checked_rule_function<F>(
        &mut self,
        signature: &str,
        check: TextCheck,
        function: F,
    ) -> &mut Self
    where
        F: Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync + 'static;

    /// Adds a field to actors, as in `hero.facing`. `read` gives `None` for an actor that lacks it.
    ///
    /// An actor's own variable of that name hides the field.
    fn add_actor_property(&mut self, name: &str, kinds: Kinds, read: BuiltInField) -> &mut Self;
}

/// The kit's own functions keep to the limits of a value, and a game's are held to them.
fn boxed<F>(function: F) -> Box<Body>
where
    F: Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync + 'static,
{
    if Author::of::<F>() != Author::Game {
        return Box::new(function);
    }
    Box::new(move |call| {
        let value = within_limits(function(call)?)?;
        call.nested(value)
    })
}

impl FunctionApp for App {
    fn add_rule_function<F>(&mut self, signature: &str, function: F) -> &mut Self
    where
        F: Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync + 'static,
    {
        Functions::add(self, signature, Author::of::<F>(), boxed(function), |_| {});
        self
    }

    fn add_checked_rule_function<F>(
        &mut self,
        signature: &str,
        check: TextCheck,
        function: F,
    ) -> &mut Self
    where
        F: Fn(&mut FunctionCall) -> RuleResult<Value> + Send + Sync + 'static,
    {
        let adjust = |function: &mut Function| function.check = Some(check);
        Functions::add(self, signature, Author::of::<F>(), boxed(function), adjust);
        self
    }

    fn add_actor_property(&mut self, name: &str, kinds: Kinds, read: BuiltInField) -> &mut Self {
        let mut all = self.world_mut().get_resource_or_init::<Functions>();
        all.fields.insert(name, Author::Kit, (kinds, read));
        self
    }
}
