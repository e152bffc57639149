//! An argument that is either written out, or worked out when its rule runs.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::arguments::{Arguments, RuleScope};
use super::computed_tree::ComputedTree;
use super::context::RuleContext;
use crate::checks::CheckContext;
use crate::de::from_node;
use crate::expression::{Expression, Kinds, RuleError, RuleResult, Template};
use crate::reader::Reader;
use crate::syntax::SyntaxNode;

const MAX_SECONDS: f64 = 1e6;
const MAX_F32: f64 = f32::MAX as f64;

/// An argument's value, which [`RuleContext::get`] gives.
#[derive(Clone)]
pub struct Computed<T>(Source<T>);

#[derive(Clone)]
enum Source<T> {
    Fixed(T),
    Later(Arc<dyn Fn(&mut RuleContext) -> RuleResult<T> + Send + Sync>),
}

impl<T: Clone + Send + Sync + 'static> Computed<T> {
    /// A value that is worked out each time that it is asked for.
    pub fn with(
        work_out: impl Fn(&mut RuleContext) -> RuleResult<T> + Send + Sync + 'static,
    ) -> Self {
        Self(Source::Later(Arc::new(work_out)))
    }

    /// The value, if it is written out.
    pub fn fixed(&self) -> Option<&T> {
        match &self.0 {
            Source::Fixed(value) => Some(value),
            Source::Later(_) => None,
        }
    }

    /// The same argument as another type.
    pub fn map<U: Clone + Send + Sync + 'static>(self, convert: fn(T) -> U) -> Computed<U> {
        match self.0 {
            Source::Fixed(value) => convert(value).into(),
            Source::Later(work_out) => {
                Computed::with(move |context| work_out(context).map(convert))
            }
        }
    }
}

impl<T> From<T> for Computed<T> {
    fn from(value: T) -> Self {
        Self(Source::Fixed(value))
    }
}

impl<T: Default> Default for Computed<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for Computed<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Source::Fixed(value) => value.fmt(f),
            Source::Later(_) => f.write_str("(computed)"),
        }
    }
}

/// Arguments.
impl RuleContext<'_> {
    /// An argument's value now.
    #[inline]
    pub fn get<T: Clone>(&mut self, argument: &Computed<T>) -> RuleResult<T> {
        match &argument.0 {
            Source::Fixed(value) => Ok(value.clone()),
            Source::Later(work_out) => work_out(self),
        }
    }

    /// Like [`Self::get`], for an argument that may have been left out.
    pub fn get_optional<T: Clone>(
        &mut self,
        argument: Option<&Computed<T>>,
    ) -> RuleResult<Option<T>> {
        argument.map(|argument| self.get(argument)).transpose()
    }
}

impl RuleScope {
    /// Reads a number or an expression for one. `rule` says what a number outside `range` breaks.
    pub fn number(
        self,
        reader: &mut Reader,
        node: &SyntaxNode,
        range: RangeInclusive<f64>,
        rule: &'static str,
    ) -> Option<Computed<f64>> {
        if node.as_text().is_none() && node.name().is_none() {
            let number = reader.checked(Some(node), |it| range.contains(it), rule);
            return number.map(Computed::from);
        }
        let expression: Expression = self.expression(reader, node, Kinds::NUMBER)?;
        Some(Computed::with(move |context| {
            let value = context.value(&expression)?;
            let error = match value.as_number() {
                Some(number) if range.contains(&number) => return Ok(number),
                Some(_) => format!("{rule}, and this is {value}").into(),
                None => Kinds::NUMBER.refuse(&value),
            };
            Err(expression.locate(error))
        }))
    }

    /// Reads a time in seconds.
    pub fn time(self, reader: &mut Reader, node: &SyntaxNode) -> Option<Computed<Duration>> {
        let rule = "a time must be from 0 to a million seconds";
        let seconds = self.number(reader, node, 0.0..=MAX_SECONDS, rule)?;
        Some(seconds.map(Duration::from_secs_f64))
    }
}

/// Arguments that can be expressions.
impl Arguments<'_, '_> {
    /// A value of any kind.
    pub fn expression(&mut self, name: &str) -> Option<Expression> {
        self.expression_of(name, Kinds::ANY)
    }

    /// A value that must be able to be of one of these kinds.
    pub fn expression_of(&mut self, name: &str, kinds: Kinds) -> Option<Expression> {
        let node = self.node_of(name)?;
        self.scope.expression(self.reader, node, kinds)
    }

    /// A number in a range. `rule` says what one outside it breaks.
    pub fn number_in(
        &mut self,
        name: &str,
        range: RangeInclusive<f64>,
        rule: &'static str,
    ) -> Option<Computed<f64>> {
        let node = self.node_of(name)?;
        self.scope.number(self.reader, node, range, rule)
    }

    /// A finite number.
    pub fn number(&mut self, name: &str) -> Option<Computed<f32>> {
        let number = self.number_in(name, -MAX_F32..=MAX_F32, "a number must be finite")?;
        Some(number.map(|it| it as f32))
    }

    /// A finite number that is not negative.
    pub fn distance(&mut self, name: &str) -> Option<Computed<f32>> {
        let rule = "a distance must be finite, and not negative";
        Some(
            self.number_in(name, 0.0..=MAX_F32, rule)?
                .map(|it| it as f32),
        )
    }

    /// A time in seconds.
    pub fn time(&mut self, name: &str) -> Option<Computed<Duration>> {
        let node = self.node_of(name)?;
        self.scope.time(self.reader, node)
    }

    /// The argument `seconds`, or a default if it is not given.
    pub fn seconds_or(&mut self, default: f64) -> Computed<Duration> {
        let time = self.optional("seconds", Self::time);
        time.unwrap_or_else(|| Duration::from_secs_f64(default).into())
    }

    /// The name of something, such as a scene, which computes in braces. `check` is given one that does not.
    pub fn name(
        &mut self,
        name: &str,
        check: impl FnOnce(&String, &mut CheckContext) -> Result<(), String>,
    ) -> Option<Computed<String>> {
        let node = self.node_of(name)?;
        let text = node.as_text().filter(|text| text.contains('{'));
        let template =
            text.map(|it| Template::read(self.reader, self.scope, (node.span, it), |_| false));
        match template.filter(Template::has_fields) {
            Some(template) => Some(Computed::with(move |context| context.text(&template))),
            None => self.checked(name, check).map(Computed::from),
        }
    }

    /// Any type that serde can read. A string where the type has none is an expression.
    ///
    /// `check` is run when the game loads, or else on each value as it is worked out.
    pub fn computed<T>(
        &mut self,
        name: &str,
        check: fn(&T) -> Result<(), String>,
    ) -> Option<Computed<T>>
    where
        T: DeserializeOwned + Clone + Send + Sync + 'static,
    {
        let node = self.node_of(name)?;
        let mut tree = ComputedTree::new(node);
        tree.find_expressions(self.reader, self.scope, &|it| from_node::<T>(it).map(drop));
        if tree.is_fixed() {
            return self
                .checked(name, |value, _| check(value))
                .map(Computed::from);
        }
        if let Some(Err(error)) = tree.fixed_part().map(from_node::<T>)
            && !error.is_incomplete()
        {
            self.reader.error(error.span, error.message);
        }
        Some(Computed::with(move |context| {
            let value = tree.fill(context)?.read(from_node::<T>);
            let value = value.map_err(|error| RuleError::new("invalid-value", error.message))?;
            check(&value)?;
            Ok(value)
        }))
    }
}
