//! Instructions that take a note before they run. It is much cheaper than inspecting every step.

use revm::Context;
use revm::bytecode::opcode as op;
use revm::context::{BlockEnv, CfgEnv, Journal, TxEnv};
use revm::interpreter::instructions::InstructionTable;
use revm::interpreter::interpreter::EthInterpreter;
use revm::interpreter::{
    Instruction, InstructionContext, InstructionExecResult, instruction_table,
};

use crate::recorder::Tally;
use crate::state::State;

/// Its `chain` is the tally of the recorder, while one is recording.
pub type Host = Context<BlockEnv, TxEnv, CfgEnv, State, Journal<State>, Option<Box<Tally>>>;
type Step<'a> = InstructionContext<'a, Host, EthInterpreter>;

pub fn install(table: &mut InstructionTable<EthInterpreter, Host>) {
    macro_rules! wrap {
        ($wrapper:ident: $($opcode:ident)*) => {
            $(table[op::$opcode as usize] = Instruction::new($wrapper::<{ op::$opcode }>);)*
        };
    }
    wrap!(volatile: TIMESTAMP NUMBER BLOCKHASH BALANCE SELFBALANCE EXTCODEHASH);
    wrap!(watched: PUSH2 JUMP JUMPI LT GT SLT SGT EQ ISZERO AND SIGNEXTEND MOD DIV SHL SHR);
    wrap!(leaving: CALL CALLCODE DELEGATECALL STATICCALL CREATE CREATE2);
    wrap!(leaving: STOP RETURN REVERT INVALID SELFDESTRUCT);
}

#[inline(always)]
fn usual<const OPCODE: u8>(step: Step) -> InstructionExecResult {
    (const { instruction_table()[OPCODE as usize] }).execute(step)
}

/// It reads the clock or ether.
fn volatile<const OPCODE: u8>(step: Step) -> InstructionExecResult {
    step.host.journaled_state.database.readings.is_volatile = true;
    usual::<OPCODE>(step)
}

fn watched<const OPCODE: u8>(step: Step) -> InstructionExecResult {
    if let Some(tally) = &mut step.host.chain {
        tally.watch::<OPCODE>(step.interpreter, &step.host.local);
    }
    usual::<OPCODE>(step)
}

/// It calls another frame, or ends its own.
fn leaving<const OPCODE: u8>(step: Step) -> InstructionExecResult {
    if let Some(tally) = &mut step.host.chain {
        tally.leave(step.interpreter, &step.host.local);
    }
    usual::<OPCODE>(step)
}
