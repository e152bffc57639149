//! Carries out a run's instructions.

use glyphstage_core::{Text, Value};
use glyphstage_schema::{
    Expression, Kinds, Local, Loop, RuleCondition, RuleContext, RuleError, RuleResult, ScriptCall,
};

use super::activations::RuleRef;
use super::interpreter::Interpreter;
use super::program::{Instruction, Program};
use super::scripts::Scripts;

/// How many calls of scripts can be under way in one run.
pub(super) const MAX_CALLS: usize = 64;
/// The steps that a command counts as, besides what it works out and the actors that it changes.
const COMMAND_STEPS: u64 = 64;
const CALL_STEPS: u64 = 16;

enum Flow {
    Next,
    /// The run is now in another script, or back in its caller.
    Switch,
    /// The run waits, or has ended.
    Halt,
}

impl Interpreter<'_> {
    /// Carries out instructions until the run waits or ends.
    #[inline]
    pub(super) fn execute(&mut self, rule: &RuleRef) -> RuleResult {
        let scripts = self.scripts;
        'programs: while let Some(program) = scripts.program(self.context.run.script.as_ref(), rule)
        {
            while let Some(instruction) = program.advance(&mut self.context.run) {
                let index = self.context.run.next - 1;
                let flow = step(instruction, &mut self.context, scripts, rule);
                if self.is_tracing() {
                    self.trace_instruction(program, index);
                }
                match flow.map_err(|error| locate(error, program, index))? {
                    Flow::Next => {}
                    Flow::Switch => continue 'programs,
                    Flow::Halt => return Ok(()),
                }
            }
            if !leave(&mut self.context, Value::default(), scripts, rule) {
                break;
            }
        }
        Ok(())
    }
}

#[cold]
fn locate(error: RuleError, program: &Program, index: usize) -> RuleError {
    match program.word_at(index) {
        Some(word) => error.at(|| {
            format!(
                "`{}` at {}",
                word.name(),
                program.source.place_of(word.node.span)
            )
        }),
        None => error,
    }
}

#[inline]
fn step(
    instruction: &Instruction,
    context: &mut RuleContext,
    scripts: &Scripts,
    rule: &RuleRef,
) -> RuleResult<Flow> {
    match instruction {
        Instruction::Assign(assignment) => context.assign(assignment)?,
        Instruction::Run(command) => {
            context.work().spend(COMMAND_STEPS)?;
            let outcome = command.run(context);
            context.world().flush();
            outcome?;
            if context.run.wait.is_some() || context.entity(rule.owner).is_none() {
                return Ok(Flow::Halt);
            }
        }
        Instruction::Jump(goal) => context.run.next = *goal,
        Instruction::JumpUnless(condition, goal) => {
            if !condition.holds(context)? {
                context.run.next = *goal;
            }
        }
        Instruction::JumpByAnswer { starts, end } => {
            context.run.next = *context
                .run
                .answer
                .and_then(|it| starts.get(it))
                .unwrap_or(end);
        }
        Instruction::Begin(kind, again) => {
            begin_loop(kind, context)?;
            context.run.next = *again;
        }
        Instruction::Again(kind, body) => {
            context.work().spend(1)?;
            if has_another_round(kind, context)? {
                context.run.next = *body;
            }
        }
        Instruction::Call(call) => return enter(call, context, scripts).map(|()| Flow::Switch),
        Instruction::Return(result) => {
            let result = result.as_ref().map(|it| context.value(it)).transpose()?;
            let has_caller = leave(context, result.unwrap_or_default(), scripts, rule);
            return Ok(if has_caller { Flow::Switch } else { Flow::Halt });
        }
        Instruction::Stop => return Ok(Flow::Halt),
    }
    Ok(Flow::Next)
}

/// The list that an expression comes to, or the list of a record's names.
pub(super) fn items_of(context: &mut RuleContext, items: &Expression) -> RuleResult<Value> {
    match context.value(items)? {
        // A variable that was never set is as good as empty.
        list @ (Value::List(_) | Value::Whole(0)) => Ok(list),
        Value::Record(record) => {
            context.work().spend(4 * record.len() as u64)?;
            Ok(Value::list(record.iter().map(|(name, _)| name.clone())))
        }
        other => Err((Kinds::LIST | Kinds::RECORD).refuse(&other)),
    }
}

fn begin_loop(kind: &Loop, context: &mut RuleContext) -> RuleResult {
    match kind {
        Loop::Repeat(times, left) => {
            let times = context.value(times)?;
            let whole = times
                .as_whole()
                .ok_or_else(|| format!("expected a whole number of times, and not {times}"))?;
            *context.run.local_mut(*left) = whole.into();
        }
        Loop::ForEach(items, _, [list, index]) => {
            *context.run.local_mut(*list) = items_of(context, items)?;
            *context.run.local_mut(*index) = Value::default();
        }
        Loop::While(_) => {}
    }
    Ok(())
}

#[inline]
fn has_another_round(kind: &Loop, context: &mut RuleContext) -> RuleResult<bool> {
    let run = &mut context.run;
    Ok(match kind {
        Loop::Repeat(_, left) => match run.local_mut(*left) {
            Value::Whole(left @ 1..) => {
                *left -= 1;
                true
            }
            _ => false,
        },
        Loop::ForEach(_, item, [list, index]) => {
            let Value::Whole(next) = run.local_mut(*index) else {
                return Ok(false);
            };
            let place = std::mem::replace(next, next.saturating_add(1));
            let items = run.local(*list).as_list().unwrap_or_default();
            let value = usize::try_from(place)
                .ok()
                .and_then(|it| items.get(it))
                .cloned();
            // Once the loop has let go of its list, a change to that need not copy it.
            let (slot, is_round) = if value.is_some() {
                (item, true)
            } else {
                (list, false)
            };
            *run.local_mut(*slot) = value.unwrap_or_default();
            is_round
        }
        Loop::While(condition) => condition.holds(context)?,
    })
}

fn enter(call: &ScriptCall, context: &mut RuleContext, scripts: &Scripts) -> RuleResult {
    context.work().spend(CALL_STEPS)?;
    if context.run.callers.len() >= MAX_CALLS {
        return Err(RuleError::past_limit(format_args!(
            "its scripts have called each other {MAX_CALLS} deep"
        )));
    }
    let name: Text = context.get(&call.script)?;
    let unknown = || {
        RuleError::new(
            "unknown-script",
            format_args!("there is no script `{name}`"),
        )
    };
    let script = scripts.get(&name).ok_or_else(unknown)?;
    let mut locals = Vec::with_capacity(script.program.locals.len());
    for parameter in &script.parameters {
        let given = call.arguments.iter().find(|(name, _)| name == parameter);
        let (_, value) =
            given.ok_or_else(|| format!("the script `{name}` needs its `{parameter}`"))?;
        locals.push(context.value(value)?);
    }
    context.run.enter(name, locals);
    Ok(())
}

/// Works out a loaded run's `new_parameters`. It goes back to the rule and enters each script again,
/// since an argument reads its caller's locals.
pub(super) fn give_new_arguments(
    context: &mut RuleContext,
    scripts: &Scripts,
    rule: &RuleRef,
) -> RuleResult {
    let (new, mut frames) = (std::mem::take(&mut context.run.new_parameters), Vec::new());
    while !new.is_empty()
        && let Some(caller) = context.run.callers.pop()
    {
        frames.push(context.run.replace_frame(caller));
    }
    for (depth, frame) in frames.into_iter().rev().enumerate() {
        let program = scripts.program(context.run.script.as_ref(), rule);
        let mut values = Vec::new();
        if let Some(Instruction::Call(call)) = program.and_then(|it| it.before(context.run.next)) {
            for (name, argument) in &call.arguments {
                if new.contains(&(depth, name.clone())) {
                    values.push((name, context.value(argument)?));
                }
            }
        }
        let run = &mut context.run;
        let caller = run.replace_frame(frame);
        run.callers.push(caller);
        let script = run.script.as_ref().and_then(|name| scripts.get(name));
        for (name, value) in values {
            if let Some(slot) = script.and_then(|it| it.parameters.iter().position(|it| it == name))
            {
                *run.local_mut(Local(slot)) = value;
            }
        }
    }
    Ok(())
}

/// Goes back to the caller with a result, and says whether there was one.
fn leave(context: &mut RuleContext, result: Value, scripts: &Scripts, rule: &RuleRef) -> bool {
    let run = &mut context.run;
    if !run.leave() {
        return false;
    }
    let caller = scripts.program(run.script.as_ref(), rule);
    if let Some(Instruction::Call(ScriptCall {
        result: Some(local),
        ..
    })) = caller.and_then(|it| it.before(run.next))
    {
        *run.local_mut(*local) = result;
    }
    true
}
