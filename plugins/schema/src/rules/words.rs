//! The registries of words.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::Sealed;

use super::arguments::{Arguments, RuleScope};
use super::context::RuleContext;
use super::statement::{Call, RuleCommand, RuleCondition, Statement};
use crate::diagnostics::ErrorMessage;
use crate::expression::RuleResult;
use crate::reader::Reader;
use crate::registry::{Author, Registry};
use crate::syntax::SyntaxNode;

struct Word<T> {
    signature: String,
    read: Box<dyn Fn(&mut Arguments) -> Option<T> + Send + Sync>,
}

/// The words that are read into a `T`, such as the commands, which are read into [`Statement`]s.
#[derive(Resource)]
pub struct Words<T: 'static>(Registry<Word<T>>);

impl<T> Default for Words<T> {
    fn default() -> Self {
        Self(Registry::default())
    }
}

impl<T> Words<T> {
    /// Adds a word of any kind; see [`WordApp`].
    ///
    /// # Panics
    ///
    /// If the signature has anything but names, which would make an argument unreachable.
    pub fn add(
        app: &mut App,
        signature: &str,
        author: Author,
        read: impl Fn(&mut Arguments) -> Option<T> + Send + Sync + 'static,
    ) {
        let mut characters = signature.trim_end_matches("(..)").chars();
        assert!(
            characters.all(|c| c.is_alphanumeric() || "_(, )".contains(c)),
            "the signature `{signature}` must list only names, as in `Push(who, distance)`"
        );
        let name = signature.split('(').next().unwrap_or(signature);
        let word = Word {
            signature: signature.to_owned(),
            read: Box::new(read),
        };
        app.world_mut()
            .get_resource_or_init::<Self>()
            .0
            .insert(name, author, word);
    }

    /// The signature of each word, in order of name.
    pub fn signatures(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, word)| word.signature.as_str())
    }

    /// Reads one use of a word. Messages call such a word a `kind`.
    pub fn read(
        reader: &mut Reader,
        scope: RuleScope,
        node: &SyntaxNode,
        kind: &str,
    ) -> Option<Call<T>> {
        let words = reader.world().get_resource::<Self>();
        let name = node
            .name()
            .ok_or_else(|| ErrorMessage::expected(format_args!("one {kind}")));
        let name = reader.accept(node.span, name)?;
        let Some(word) = words.and_then(|words| words.0.get(name)) else {
            if !reader.is_full() {
                let known = words.into_iter().flat_map(|words| words.0.iter());
                let message =
                    ErrorMessage::new("unknown-word", format_args!("unknown {kind} `{name}`"));
                reader.error(
                    node.span,
                    message.suggesting(name, known.map(|(name, _)| name)),
                );
            }
            return None;
        };
        let errors = reader.error_count();
        let data = (word.read)(&mut Arguments::bind(reader, scope, node, &word.signature)?);
        // A word must never drop out of its rule in silence.
        if data.is_none() && reader.error_count() == errors && !reader.is_damaged(node.span.file) {
            reader.error(
                node.span,
                format!("`{}` cannot take these arguments", word.signature),
            );
        }
        Some(Call {
            node: node.clone(),
            data: data?,
        })
    }
}

/// Adds words to the rules. A game's own take precedence over the kit's.
///
/// A `signature` names the word and its arguments, as in `Push(who, distance)`; an author gives them
/// in that order, or by name. With `Name(..)`, the brackets can hold anything. `read` turns the
/// [`Arguments`] into data when the game loads, and gives `None` if they have an error.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_schema::*;
/// /// In RON: `do: [AwaitCrowd("#guest", "seats - 1"), Say("Welcome!")]`.
/// #[derive(Debug)]
/// struct AwaitCrowd(Target, Computed<f32>);
///
/// impl RuleCommand for AwaitCrowd {
///     fn run(&self, context: &mut RuleContext) -> RuleResult {
///         context.wait_until_done(&[]);
///         Ok(())
///     }
///
///     fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
///         Ok(context.count(&self.0)? as f32 >= context.get(&self.1)?)
///     }
/// }
///
/// App::new().add_command_word("AwaitCrowd(who, size)", |arguments| {
///     let who = arguments.target("who");
///     let size = arguments.number("size");
///     Some(AwaitCrowd(who?, size?))
/// });
/// ```
pub trait WordApp: Sealed {
    /// Adds a word for `do` and `else`.
    fn add_command_word<C: Into<Statement>, F>(&mut self, signature: &str, read: F) -> &mut Self
    where
        F: Fn(&mut Arguments) -> Option<C> + Send + Sync + 'static;

    /// Adds a word for `if`.
    fn add_condition_word<C: RuleCondition, F>(&mut self, signature: &str, read: F) -> &mut Self
    where
        F: Fn(&mut Arguments) -> Option<C> + Send + Sync + 'static;
}

impl WordApp for App {
    fn add_command_word<C: Into<Statement>, F>(&mut self, signature: &str, read: F) -> &mut Self
    where
        F: Fn(&mut Arguments) -> Option<C> + Send + Sync + 'static,
    {
        let author = Author::of::<F>();
        Words::<Statement>::add(self, signature, author, move |arguments| {
            Some(match read(arguments)?.into() {
                Statement::Command(command) if author == Author::Game => {
                    GamesCommand(command).into()
                }
                statement => statement,
            })
        });
        self
    }

    fn add_condition_word<C: RuleCondition, F>(&mut self, signature: &str, read: F) -> &mut Self
    where
        F: Fn(&mut Arguments) -> Option<C> + Send + Sync + 'static,
    {
        Words::<Arc<dyn RuleCondition>>::add(
            self,
            signature,
            Author::of::<F>(),
            move |arguments| Some(Arc::new(read(arguments)?)),
        );
        self
    }
}

/// A game's own command, which may change any actor's tags or place without saying so.
#[derive(Debug)]
struct GamesCommand(Arc<dyn RuleCommand>);

impl RuleCommand for GamesCommand {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let outcome = self.0.run(context);
        context.note_any_change();
        outcome
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        self.0.is_done(context)
    }

    fn resume(&self, context: &mut RuleContext) {
        self.0.resume(context);
    }

    fn cancel(&self, context: &mut RuleContext) {
        self.0.cancel(context);
    }
}
