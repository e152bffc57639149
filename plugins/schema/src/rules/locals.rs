//! The locals of the rule or the script that is being read.

use glyphstage_core::Text;

use super::arguments::Arguments;
use super::operands::Target;
use crate::diagnostics::ErrorMessage;
use crate::expression::is_name;
use crate::reader::Reader;
use crate::syntax::{Span, SyntaxNode};

/// The most locals that a rule or a script can have, with those that its loops keep.
const MAX_LOCALS: usize = 1024;

/// A place for a value that lasts as long as one run of a rule or a script. A save holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local(pub usize);

/// What a [`Local`] is known by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalName {
    /// The author's name for it.
    Named(Text),
    /// It is the working state of the word that is written here.
    Hidden(Span),
}

/// The locals that have been declared so far. [`Reader::data`] has them.
#[derive(Default)]
pub struct Locals {
    /// All of them, by slot. Two of one name that are never visible together share one.
    pub names: Vec<LocalName>,
    visible: Vec<(Text, usize)>,
    /// How many loops are open.
    pub loops: usize,
}

impl Locals {
    /// Those that a row of a list has: its `item` and its `index`.
    pub(crate) fn of_row() -> Self {
        let names = ["item", "index"].map(Text::from);
        Self {
            names: names.clone().map(LocalName::Named).into(),
            visible: names.into_iter().zip(0..).collect(),
            loops: 0,
        }
    }

    pub(crate) fn visible(&self) -> Vec<(Text, usize)> {
        self.visible.clone()
    }

    fn find(&self, name: &str) -> Option<Local> {
        let found = self.visible.iter().find(|(it, _)| &**it == name);
        found.map(|&(_, slot)| Local(slot))
    }
}

impl Reader<'_> {
    /// Reads what is in a block. The locals that it declares are not visible after it.
    pub fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.data::<Locals>().visible.len();
        let outcome = read(self);
        self.data::<Locals>().visible.truncate(outer);
        outcome
    }

    /// Declares the local whose name a node holds, unless it is visible already.
    pub fn local(&mut self, node: &SyntaxNode) -> Option<Local> {
        let is_valid =
            |name: &String| is_name(name) && matches!(Target::parse(name), Target::Id(_));
        let rule = "a local's name has only letters, digits and `_`, and is no word of the rules";
        let name = self.checked(Some(node), is_valid, rule)?;
        if let Some(local) = self.data::<Locals>().find(&name) {
            return Some(local);
        }
        let name = self.intern(&name);
        let wanted = LocalName::Named(name.clone());
        let earlier = self
            .data::<Locals>()
            .names
            .iter()
            .position(|it| *it == wanted);
        let slot = match earlier {
            Some(slot) => slot,
            None => self.add_local(node.span, wanted)?.0,
        };
        self.data::<Locals>().visible.push((name, slot));
        Some(Local(slot))
    }

    /// Like [`Self::local`], and reports one that is visible already, since it would be written over.
    pub fn new_local(&mut self, node: &SyntaxNode) -> Option<Local> {
        if let Some(name) = node
            .as_text()
            .filter(|it| self.data::<Locals>().find(it).is_some())
        {
            let cause = format_args!("`{name}` is a local already; use another name");
            self.error(node.span, ErrorMessage::new("duplicate", cause));
        }
        self.local(node)
    }

    fn add_local(&mut self, at: Span, name: LocalName) -> Option<Local> {
        let names = &mut self.data::<Locals>().names;
        if names.len() >= MAX_LOCALS {
            let cause = format_args!("a rule or a script is limited to {MAX_LOCALS} locals");
            self.error(at, ErrorMessage::new("limit", cause));
            return None;
        }
        names.push(name);
        Some(Local(names.len() - 1))
    }
}

/// Locals.
impl Arguments<'_, '_> {
    /// The name of a local that the word sets. The commands after it in its list can read that.
    pub fn local(&mut self, name: &str) -> Option<Local> {
        let node = self.node_of(name)?;
        self.reader.local(node)
    }

    /// Like [`Reader::in_block`], for a word that declares a local for its own commands.
    pub fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reader.data::<Locals>().visible.len();
        let outcome = read(self);
        self.reader.data::<Locals>().visible.truncate(outer);
        outcome
    }

    /// A local with no name, in which the word keeps something while its rule waits.
    pub fn hidden_local(&mut self) -> Option<Local> {
        let at = self.node.span;
        self.reader.add_local(at, LocalName::Hidden(at))
    }
}
