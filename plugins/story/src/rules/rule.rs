//! A rule as data: a trigger, conditions, and a flat list of instructions.

use super::identity::Identity;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use glyphstage_schema::{Call, Condition, RuleCommand, RuleOwner, Run, Statement, SyntaxNode};
use serde::Deserialize;

use super::triggers::Trigger;

/// What a rule does when it is set off while it waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Retrigger {
    #[default]
    Ignore,
    Restart,
}

pub(crate) struct Rule {
    /// The rule as it is written.
    pub(crate) node: SyntaxNode,
    /// How a message names the rule.
    pub(crate) title: String,
    pub(crate) name: Option<String>,
    pub(crate) identity: Identity,
    /// The digest of its tree, by which a save finds it again wherever it has been moved.
    pub(crate) fingerprint: u64,
    pub(crate) owner: RuleOwner,
    pub(crate) trigger: Trigger,
    pub(crate) condition: Condition,
    pub(crate) program: Program,
    pub(crate) once: bool,
    pub(crate) cooldown: Duration,
    pub(crate) retrigger: Retrigger,
}

impl Rule {
    pub(crate) fn once_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|_| self.once)
    }
}

/// Every jump goes forwards, so a rule always ends or waits.
#[derive(Debug)]
pub(crate) enum Instruction {
    Run(Arc<dyn RuleCommand>),
    Jump(usize),
    JumpUnless(Condition, usize),
    /// Jumps to the start that the run's answer picks, or else to `end`.
    JumpByAnswer {
        starts: Vec<usize>,
        end: usize,
    },
    Stop,
}

/// A rule's `do`, and then its `else`.
///
/// A save holds the index at which a rule waits, so how statements are laid out must not change.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    /// Each word, by the index of its first instruction.
    pub(crate) words: BTreeMap<usize, Word>,
    /// Where `else` begins, if the rule has one.
    pub(crate) otherwise: Option<usize>,
}

/// A command as it is written.
#[derive(Debug)]
pub(crate) struct Word {
    pub(crate) node: SyntaxNode,
    /// Which arm it is in, of each `Branch` or `Choose` that it is in.
    pub(crate) arms: Vec<usize>,
    /// The index of the instruction after it, and after its own arms.
    pub(crate) end: usize,
}

impl Word {
    pub(crate) fn name(&self) -> &str {
        self.node.name().unwrap_or_default()
    }

    /// The variable that it changes, or the prefab that it spawns.
    pub(crate) fn subject(&self) -> Option<&str> {
        let field = match self.name() {
            "Set" | "Add" | "Subtract" => "variable",
            "Spawn" => "prefab",
            _ => return None,
        };
        let argument = self
            .node
            .get(field)
            .or_else(|| self.node.items()?.first())?;
        argument.as_text()?.rsplit('.').next()
    }
}

impl Program {
    pub(crate) fn new(then: Vec<Call<Statement>>, otherwise: Option<Vec<Call<Statement>>>) -> Self {
        let mut program = Self::default();
        program.add_all(then, &[]);
        if let Some(otherwise) = otherwise {
            program.add(Instruction::Stop);
            program.otherwise = Some(program.instructions.len());
            program.add_all(otherwise, &[usize::MAX]);
        }
        program
    }

    /// The instruction that a run is to carry out now, which it is moved past.
    pub(crate) fn advance(&self, run: &mut Run) -> Option<&Instruction> {
        run.next = run.resume_at.take().unwrap_or(run.next);
        while run.done.remove(&run.next) {
            run.next += 1;
        }
        let instruction = self.instructions.get(run.next)?;
        run.next += 1;
        Some(instruction)
    }

    /// The command that a run is waiting for, when `next` is its next instruction.
    pub(crate) fn command_before(&self, next: usize) -> Option<&dyn RuleCommand> {
        match self.instructions.get(next.checked_sub(1)?)? {
            Instruction::Run(command) => Some(&**command),
            _ => None,
        }
    }

    fn add(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    /// Keeps a place for a jump whose goal is not known yet.
    fn reserve(&mut self) -> usize {
        self.add(Instruction::Stop)
    }

    fn add_all(&mut self, statements: Vec<Call<Statement>>, arms: &[usize]) {
        for statement in statements {
            let start = self.instructions.len();
            match statement.data {
                Statement::Command(command) => _ = self.add(Instruction::Run(command)),
                Statement::Stop => _ = self.add(Instruction::Stop),
                Statement::Branch(condition, then, otherwise) => {
                    let fork = self.reserve();
                    self.add_all(then, &[arms, &[0]].concat());
                    let exit = self.reserve();
                    self.add_all(otherwise, &[arms, &[1]].concat());
                    self.instructions[fork] = Instruction::JumpUnless(condition, exit + 1);
                    self.instructions[exit] = Instruction::Jump(self.instructions.len());
                }
                Statement::Choice(question, answers) => {
                    self.add(Instruction::Run(question));
                    self.add_arms(answers, arms);
                }
            }
            let word = Word {
                node: statement.node,
                arms: arms.to_vec(),
                end: self.instructions.len(),
            };
            self.words.insert(start, word);
        }
    }

    fn add_arms(&mut self, arms: Vec<Vec<Call<Statement>>>, outer: &[usize]) {
        let fork = self.reserve();
        let (mut starts, mut exits) = (Vec::new(), Vec::new());
        for (index, arm) in arms.into_iter().enumerate() {
            starts.push(self.instructions.len());
            self.add_all(arm, &[outer, &[index]].concat());
            exits.push(self.reserve());
        }
        let end = self.instructions.len();
        for exit in exits {
            self.instructions[exit] = Instruction::Jump(end);
        }
        self.instructions[fork] = Instruction::JumpByAnswer { starts, end };
    }
}
