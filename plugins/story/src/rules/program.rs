//! The commands of a rule or a script, as a flat list of instructions.

use std::collections::BTreeMap;
use std::sync::Arc;

use glyphstage_schema::{
    Assignment, Call, Condition, Expression, Local, LocalName, Locals, Loop, Reader, RuleCommand,
    Run, ScriptCall, Source, Span, Statement, SyntaxNode,
};

/// Only [`Self::Again`] jumps backwards.
#[derive(Debug)]
pub(crate) enum Instruction {
    Run(Arc<dyn RuleCommand>),
    Assign(Assignment),
    Jump(usize),
    JumpUnless(Condition, usize),
    /// Jumps to the start that the run's answer picks, or else to `end`.
    JumpByAnswer {
        starts: Vec<usize>,
        end: usize,
    },
    /// Sets a loop up, and jumps to its [`Self::Again`].
    Begin(Loop, usize),
    /// Jumps to the start of a loop's commands, if it has another round.
    Again(Loop, usize),
    Call(ScriptCall),
    Return(Option<Expression>),
    Stop,
}

/// A rule's `do` and then its `else`, or a script's `do`.
///
/// A save holds the index at which a rule waits, so how statements are laid out must not change.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    /// Each word, by the index of its first instruction.
    pub(crate) words: BTreeMap<usize, Word>,
    /// Where `else` begins, if the rule has one.
    pub(crate) otherwise: Option<usize>,
    /// What each slot of a run's locals is for.
    pub(crate) locals: Vec<LocalName>,
    /// Whether it does more than work with variables, and so may wait or change the world.
    pub(crate) has_commands: bool,
    pub(crate) source: Arc<Source>,
}

/// A command as it is written.
#[derive(Debug)]
pub(crate) struct Word {
    pub(crate) node: SyntaxNode,
    /// Which arm it is in, of each `Branch`, `Choose` or loop that it is in.
    pub(crate) arms: Vec<usize>,
    /// The index of the instruction after it, and after its own arms.
    pub(crate) end: usize,
    /// The locals that hold its working state, such as a loop's list and item.
    pub(crate) slots: Vec<usize>,
}

impl Word {
    pub(crate) fn name(&self) -> &str {
        self.node.name().unwrap_or_default()
    }

    /// The variable that it changes, the prefab that it spawns, or the script that it calls.
    pub(crate) fn subject(&self) -> Option<&str> {
        let field = match self.name() {
            "Set" | "Add" | "Subtract" => "variable",
            "Let" => "name",
            "Spawn" => "prefab",
            "Call" => "script",
            _ => return None,
        };
        let argument = self
            .node
            .get(field)
            .or_else(|| self.node.items()?.first())?;
        argument.as_text()?.rsplit('.').next()
    }
}

/// The jumps of a loop's `Break`s and `Continue`s, whose goals are not known yet.
#[derive(Default)]
struct Exits {
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

impl Program {
    /// Lays out what has just been read at a place, and takes its locals from the reader.
    pub(crate) fn new(
        reader: &mut Reader,
        at: Span,
        then: Vec<Call<Statement>>,
        otherwise: Option<Vec<Call<Statement>>>,
    ) -> Self {
        let mut program = Self {
            locals: std::mem::take(reader.data::<Locals>()).names,
            source: reader.game.sources.shared(at.file),
            ..Self::default()
        };
        program.add_all(then, &[], &mut Exits::default());
        if let Some(otherwise) = otherwise {
            program.add(Instruction::Stop);
            program.otherwise = Some(program.instructions.len());
            program.add_all(otherwise, &[usize::MAX], &mut Exits::default());
        }
        program.has_commands = (program.instructions.iter())
            .any(|it| matches!(it, Instruction::Run(_) | Instruction::Call(_)));
        program
    }

    /// The instruction that a run is to carry out now, which it is moved past.
    #[inline]
    pub(crate) fn advance(&self, run: &mut Run) -> Option<&Instruction> {
        if run.resume_at.is_some() || !run.done.is_empty() {
            run.next = run.resume_at.take().unwrap_or(run.next);
            while run.done.remove(&run.next) {
                run.next += 1;
            }
        }
        let instruction = self.instructions.get(run.next)?;
        run.next += 1;
        Some(instruction)
    }

    /// The instruction that a run is at, when `next` is its next.
    pub(crate) fn before(&self, next: usize) -> Option<&Instruction> {
        self.instructions.get(next.checked_sub(1)?)
    }

    /// The command that a run is waiting for, when `next` is its next instruction.
    pub(crate) fn command_before(&self, next: usize) -> Option<&dyn RuleCommand> {
        match self.before(next)? {
            Instruction::Run(command) => Some(&**command),
            _ => None,
        }
    }

    /// The innermost word that an instruction is part of.
    pub(crate) fn word_at(&self, index: usize) -> Option<&Word> {
        let mut earlier = self.words.range(..=index).rev();
        earlier.find_map(|(_, word)| (index < word.end).then_some(word))
    }

    /// Where something in its file is, as `file:line`.
    pub(crate) fn line_of(&self, span: Span) -> String {
        let (line, _) = self.source.line_of(span.range().start);
        format!("{}:{line}", self.source.name())
    }

    fn add(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    /// Keeps a place for a jump whose goal is not known yet.
    fn reserve(&mut self) -> usize {
        self.add(Instruction::Stop)
    }

    fn add_all(&mut self, statements: Vec<Call<Statement>>, arms: &[usize], exits: &mut Exits) {
        for statement in statements {
            let start = self.instructions.len();
            let own = LocalName::Hidden(statement.node.span);
            let mut slots: Vec<_> = (0..self.locals.len())
                .filter(|&it| self.locals[it] == own)
                .collect();
            match statement.data {
                Statement::Command(command) => _ = self.add(Instruction::Run(command)),
                Statement::Assign(assignment) => _ = self.add(Instruction::Assign(assignment)),
                Statement::Call(call) => _ = self.add(Instruction::Call(call)),
                Statement::Return(result) => _ = self.add(Instruction::Return(result)),
                Statement::Stop => _ = self.add(Instruction::Stop),
                Statement::Break => exits.breaks.push(self.reserve()),
                Statement::Continue => exits.continues.push(self.reserve()),
                Statement::Branch(condition, then, otherwise) => {
                    let fork = self.reserve();
                    self.add_all(then, &[arms, &[0]].concat(), exits);
                    let exit = self.reserve();
                    self.add_all(otherwise, &[arms, &[1]].concat(), exits);
                    self.instructions[fork] = Instruction::JumpUnless(condition, exit + 1);
                    self.instructions[exit] = Instruction::Jump(self.instructions.len());
                }
                Statement::Choice(question, answers) => {
                    self.add(Instruction::Run(question));
                    self.add_arms(answers, arms, exits);
                }
                Statement::Loop(kind, body) => {
                    if let Loop::ForEach(_, Local(item), _) = kind {
                        slots.push(item);
                    }
                    self.add_loop(kind, body, arms);
                }
            }
            let word = Word {
                node: statement.node,
                arms: arms.to_vec(),
                end: self.instructions.len(),
                slots,
            };
            self.words.insert(start, word);
        }
    }

    fn add_arms(&mut self, arms: Vec<Vec<Call<Statement>>>, outer: &[usize], exits: &mut Exits) {
        let fork = self.reserve();
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for (index, arm) in arms.into_iter().enumerate() {
            starts.push(self.instructions.len());
            self.add_all(arm, &[outer, &[index]].concat(), exits);
            ends.push(self.reserve());
        }
        let end = self.instructions.len();
        self.point(&ends, end);
        self.instructions[fork] = Instruction::JumpByAnswer { starts, end };
    }

    fn add_loop(&mut self, kind: Loop, body: Vec<Call<Statement>>, outer: &[usize]) {
        let (begin, mut exits) = (self.reserve(), Exits::default());
        self.add_all(body, &[outer, &[0]].concat(), &mut exits);
        let again = self.add(Instruction::Again(kind.clone(), begin + 1));
        self.instructions[begin] = Instruction::Begin(kind, again);
        self.point(&exits.continues, again);
        self.point(&exits.breaks, again + 1);
    }

    fn point(&mut self, jumps: &[usize], goal: usize) {
        for &jump in jumps {
            self.instructions[jump] = Instruction::Jump(goal);
        }
    }
}
